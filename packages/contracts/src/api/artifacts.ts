import { z } from "zod";
import { ArtifactDetail, ArtifactKind } from "../artifacts.ts";
import { Id, text } from "../primitives.ts";
import { Bytes, route } from "./route.ts";

/** A quarantined artifact is served only to be looked at, and only when that is asked for. */
export const ForReview = { review: z.union([z.boolean(), z.stringbool()]).optional() };

const OfRun = z.strictObject({ run_id: Id });
const FilePath = text(4096).min(1, "must not be empty");

export const artifactRoutes = {
  listArtifacts: route({
    method: "GET",
    path: "/runs/{run_id}/artifacts",
    summary: "List a run's diff, log and files, with any findings",
    permission: "runs:read",
    input: OfRun,
    output: z.object({ items: z.array(ArtifactDetail) }),
  }),
  getRunFile: route({
    method: "GET",
    path: "/runs/{run_id}/file",
    summary: "Download a file that the agent left in its output folder",
    permission: "runs:read",
    input: OfRun.extend({ path: FilePath, ...ForReview }),
    output: Bytes,
    gives: "application/octet-stream",
  }),
  releaseArtifact: route({
    method: "POST",
    path: "/runs/{run_id}/artifacts/release",
    summary: "Release an artifact from quarantine. Only a file has a path",
    permission: "artifacts:release",
    input: OfRun.extend({
      kind: ArtifactKind,
      path: FilePath.optional(),
      reason: text(500).trim().min(1, "must say why it is safe"),
    }),
    output: ArtifactDetail,
  }),
};

import { z } from "zod";
import { Id, Name, Sha256, text } from "../primitives.ts";
import { Manifest, ManifestReview, ManifestStatus } from "../workspace.ts";
import { page, PageQuery, route } from "./route.ts";

const Decision = z.strictObject({ manifest_id: Id, reason: text(1000).trim().optional() });

export const workspaceRoutes = {
  listManifests: route({
    method: "GET",
    path: "/manifests",
    summary: "List the agent configurations that runs have found in their repositories, newest first",
    permission: "repositories:read",
    input: z.strictObject({ ...PageQuery, repository: Name.optional(), status: ManifestStatus.optional() }),
    output: page(Manifest),
  }),
  getManifest: route({
    method: "GET",
    path: "/manifests/{manifest_id}",
    summary: "Show what a configuration would switch on, and how it differs from the one that was approved before it",
    permission: "repositories:read",
    input: z.strictObject({ manifest_id: Id }),
    output: ManifestReview,
  }),
  approveManifest: route({
    method: "POST",
    path: "/manifests/{manifest_id}/approve",
    summary: "Let new runs on this repository use exactly this configuration",
    permission: "repositories:trust",
    input: Decision.extend({ digest: Sha256.optional().describe("Given, it must be the manifest's") }),
    output: Manifest,
  }),
  rejectManifest: route({
    method: "POST",
    path: "/manifests/{manifest_id}/reject",
    summary: "Reject a configuration, or withdraw its approval",
    permission: "repositories:trust",
    input: Decision,
    output: Manifest,
  }),
  trustRepositoryText: route({
    method: "PUT",
    path: "/repositories/{name}/text-trust",
    summary: "Choose whether plain instruction text on a repository's default branch is used without review",
    permission: "org:manage",
    input: z.strictObject({ name: Name, trusted: z.boolean() }),
    output: z.object({ name: z.string(), trusts_text: z.boolean() }),
  }),
};

import { RemitError, routes } from "@remit/contracts";
import { whyCannotRead } from "./access.ts";
import { requirePublishable } from "./publishable.ts";
import { type ArtifactName, artifactNamed } from "./rows.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { readableRun } from "../runs/rows.ts";

interface Wanted extends ArtifactName {
  run_id: string;
  review?: boolean | undefined;
}

async function download(context: Context, { run_id, review, ...name }: Wanted): Promise<ReadableStream<Uint8Array>> {
  const { db, caller, platform } = context;
  const run = await readableRun(context, run_id);
  const artifact = await artifactNamed(db, run, name);
  if (!review) requirePublishable(artifact);
  const refusal = whyCannotRead(caller, run, artifact);
  if (refusal) throw new RemitError("forbidden", refusal);
  return platform.blobs.read(db, artifact.sha256);
}

export const getRunDiff = defineOperation({
  ...routes.getRunDiff,
  handle: (context, input) => download(context, { ...input, kind: "diff" }),
});
export const getRunLog = defineOperation({
  ...routes.getRunLog,
  handle: (context, input) => download(context, { ...input, kind: "log" }),
});
export const getRunFile = defineOperation({
  ...routes.getRunFile,
  handle: (context, input) => download(context, { ...input, kind: "file" }),
});

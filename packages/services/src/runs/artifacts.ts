import { type ArtifactKind, RemitError, routes } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { artifacts } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { type Context, defineOperation } from "../operation/define.ts";
import { readableRun } from "./rows.ts";

async function download(context: Context, runId: string, kind: ArtifactKind): Promise<ReadableStream<Uint8Array>> {
  const { db, platform } = context;
  const run = await readableRun(context, runId);
  const [artifact] = await db
    .select()
    .from(artifacts)
    .where(and(eq(artifacts.runId, run.id), eq(artifacts.kind, kind)));
  if (artifact) return platform.blobs.read(db, artifact.sha256);
  if (!isFinished(run.status))
    throw new RemitError("conflict", `The ${kind} is collected when the run ends. It is ${run.status}.`);
  throw new RemitError("not_found", `This run left no ${kind}. Its events say why.`);
}

export const getRunDiff = defineOperation({
  ...routes.getRunDiff,
  handle: (context, { run_id }) => download(context, run_id, "diff"),
});
export const getRunLog = defineOperation({
  ...routes.getRunLog,
  handle: (context, { run_id }) => download(context, run_id, "log"),
});

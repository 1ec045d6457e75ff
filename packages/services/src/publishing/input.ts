import { buffer } from "node:stream/consumers";
import { type PublishInput, type PublishRequest, RemitError, type RunSpec } from "@remit/contracts";
import { newestOfType } from "../ledger/read.ts";
import type { Work } from "../operation/transact.ts";
import { pageOfRun } from "../organisations/read.ts";
import type { RunRow } from "../runs/rows.ts";
import { planFor } from "./plan.ts";
import { bodyOf } from "./text.ts";

const NEXT_FILE = "\ndiff --git ";

function filesIn(patch: Buffer): number {
  let count = 1;
  for (let at = patch.indexOf(NEXT_FILE); at !== -1; at = patch.indexOf(NEXT_FILE, at + 1)) count++;
  return count;
}

/** All that publishing would send. The gate judges this, an approver sees it, and the worker sends nothing else. */
export async function inputFor(
  { db, platform, redactor }: Work,
  run: RunRow,
  spec: RunSpec,
  memberId: string,
  { title, base: wanted }: PublishRequest,
): Promise<PublishInput> {
  const { plan, diff } = await planFor(db, run, spec, memberId, { title: title && redactor.text(title), base: wanted });
  const { base, branch } = plan;
  if (base === null || run.commit === null) {
    throw new RemitError("conflict", "The repository named no default branch. Say which branch the work is for.");
  }
  if (base === branch) throw new RemitError("invalid_input", `Remit pushes to ${branch}, so that cannot be the base.`);
  const failures = await newestOfType(db, run.id, "artifact.failed", { limit: 10 });
  const incomplete = failures.some(({ payload }) => payload.kind === "diff");
  const account = { page: await pageOfRun({ db, platform }, run.id), agent: spec.agent.name, outcome: run.outcome };
  return {
    ...plan,
    base,
    commit: run.commit,
    diff_sha256: diff.sha256,
    files: filesIn(await buffer(await platform.blobs.read(db, diff.sha256))),
    incomplete,
    body: plan.pull_request ? bodyOf({ ...account, diffSha256: diff.sha256, incomplete }) : null,
  };
}

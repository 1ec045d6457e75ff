import { ReadableStream as NodeStream } from "node:stream/web";
import { type EvidenceScope, RemitError, type Route, routes } from "@remit/contracts";
import type { Caller } from "../access/caller.ts";
import { authorise } from "../access/scope.ts";
import { repositoryNamed } from "../forgetting/holds.ts";
import { requireOpenTo } from "../hosting/admit.ts";
import { requireAllRuns } from "../log/feed.ts";
import { signAll } from "../log/sign.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import type { Platform } from "../platform/platform.ts";
import { readableRun } from "../runs/rows.ts";
import { evidenceLines } from "./file.ts";

const CHUNK = 2 ** 16;
const RECHECK_MS = 1000;

export async function requireScope({ database }: Platform, caller: Caller, scope: EvidenceScope): Promise<void> {
  if (scope.of !== "run") return requireAllRuns(caller);
  await database.withTenant(caller.tenant, (db) => readableRun({ db, caller }, scope.run_id));
}

/** A failure breaks the download, and a file with no closing signature never verifies. */
async function* chunks(
  { platform, caller: first }: Context,
  route: Route,
  scope: EvidenceScope,
  witnessSize?: number,
): AsyncGenerator<Uint8Array> {
  let checkedAt = Date.now();
  const guard = async (): Promise<void> => {
    if (Date.now() - checkedAt < RECHECK_MS) return;
    const caller = await first.refresh();
    requireOpenTo(caller, route);
    authorise(caller, route.permission);
    await requireScope(platform, caller, scope);
    checkedAt = Date.now();
  };
  const { tenant } = first;
  // Signed again, so that the checkpoint covers the record of this export, and is the latest when the file arrives.
  const head = await signAll(platform, tenant);
  let text = "";
  for await (const line of evidenceLines(platform, { tenant, scope, head, witnessSize, guard })) {
    text += `${line}\n`;
    if (text.length < CHUNK) continue;
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}

function download(
  context: Context,
  route: Route,
  scope: EvidenceScope,
  witnessSize?: number,
): ReadableStream<Uint8Array> {
  context.audit({ type: "evidence.exported", payload: { scope } });
  return NodeStream.from(chunks(context, route, scope, witnessSize)) as ReadableStream<Uint8Array>;
}

/** Refuses what can be refused before the first byte. */
async function requireExportable(
  platform: Platform,
  caller: Caller,
  scope: EvidenceScope,
  witnessSize = 0,
): Promise<void> {
  await requireScope(platform, caller, scope);
  const { size } = await signAll(platform, caller.tenant);
  if (witnessSize <= size) return;
  const cause = "It is of another log, or this one has been rolled back.";
  throw new RemitError("conflict", `The kept checkpoint has ${witnessSize} events, and the log only ${size}. ${cause}`);
}

export const exportRun = defineOperation({
  ...routes.exportRun,
  prepare: (platform, caller, { run_id, witness_size }) =>
    requireExportable(platform, caller, { of: "run", run_id }, witness_size),
  handle: async (context, { run_id, witness_size }) =>
    download(context, routes.exportRun, { of: "run", run_id }, witness_size),
});

export const exportEvidence = defineOperation({
  ...routes.exportEvidence,
  prepare: (platform, caller, { witness_size }) =>
    requireExportable(platform, caller, { of: "organisation" }, witness_size),
  async handle(context, { repository, witness_size, ...period }) {
    const [since = null, until = null] = [period.since, period.until].map(
      (moment) => moment && new Date(moment).toISOString(),
    );
    if (since && until && since >= until) throw new RemitError("invalid_input", "until: must be later than since.");
    const repository_id = repository === undefined ? null : await repositoryNamed(context.db, repository);
    const scope: EvidenceScope =
      (repository_id ?? since ?? until) ? { of: "runs", repository_id, since, until } : { of: "organisation" };
    return download(context, routes.exportEvidence, scope, witness_size);
  },
});

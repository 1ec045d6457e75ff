import { type ConnectionTest, type ConnectionType, routes } from "@remit/contracts";
import { connections, repositories } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { probeRegistry } from "../dependencies/probe.ts";
import { webhookUrlOf } from "../github/manifest.ts";
import { probeMcp } from "../mcp/probe.ts";
import { scrubberOf, type Visit } from "../mcp/reach.ts";
import { defineOperation } from "../operation/define.ts";
import { probeGit, probeGitHub } from "../repositories/probe.ts";
import { authoriseChange, readableConnection } from "./access.ts";
import { destinationOf } from "./credential.ts";
import { probeModel } from "./probe-model.ts";
import type { Findings, Trial } from "./probe.ts";
import { problemIn, visitAs } from "./visit.ts";

const REPOSITORIES_TRIED = 5;

const PROBES: Record<ConnectionType, (trial: Trial & Visit) => Promise<Findings>> = {
  anthropic: probeModel,
  openai: probeModel,
  git: probeGit,
  github: probeGitHub,
  mcp: probeMcp,
  registry: probeRegistry,
};

async function repositoriesOf({ platform, principal, row }: Visit): Promise<string[]> {
  const naming = and(eq(repositories.connectionId, row.id), isNull(repositories.archivedAt));
  const rows = await platform.database.withTenant(principal.tenant, (db) =>
    db.select().from(repositories).where(naming).orderBy(repositories.name).limit(REPOSITORIES_TRIED),
  );
  return rows.flatMap(({ url }) => url ?? []);
}

async function probe(visit: Visit, org: string): Promise<ConnectionTest> {
  const { credential, platform, row } = visit;
  const webhookUrl = credential.webhook_secret && webhookUrlOf(platform.settings.publicUrl, org, row.name);
  const trial = { ...visit, repositories: await repositoriesOf(visit), webhookUrl };
  const { established, not_established, problem } = await PROBES[visit.row.type](trial).catch(
    (error: unknown): Findings => ({ established: [], not_established: [], problem: problemIn(trial, error) }),
  );
  const scrub = scrubberOf(trial);
  return {
    ok: problem === null,
    established: established.map(scrub),
    not_established: not_established.map(scrub),
    problem: problem && scrub(problem),
    at: new Date().toISOString(),
  };
}

export const testConnection = defineOperation({
  ...routes.testConnection,
  prepare: (platform, caller, { name }) =>
    visitAs(platform, caller, name, async (visit) => ({
      tried: visit.row,
      result: await probe(visit, caller.organisation.slug),
    })),
  async handle(context, { name }, { tried, result }) {
    const row = await readableConnection(context, name, true);
    authoriseChange(context.caller, row);
    // A test can renew a token. Any other change meanwhile means that it tried something else.
    const isSame = row.authorisedAt ? destinationOf(row) === destinationOf(tried) : row.sealed.equals(tried.sealed);
    if (isSame) await context.db.update(connections).set({ lastTest: result }).where(eq(connections.id, row.id));
    context.audit({ type: "connection.tested", payload: { id: row.id, name, ok: result.ok } });
    return result;
  },
});

import { setTimeout as sleep } from "node:timers/promises";
import { type Credential, destinationOf, type OAuthGrant, openCredential } from "../../connections/credential.ts";
import type { ConnectionRow } from "../../connections/read.ts";
import { lockConnection, replaceCredential } from "../../connections/rows.ts";
import { transact, type Work } from "../../operation/transact.ts";
import { McpProblem } from "../problem.ts";
import type { Visit } from "../reach.ts";

const PATIENCE_MS = 15_000;
const TURN_MS = PATIENCE_MS + 5000;
const POLL_MS = 200;

function withConnection<Result>(
  visit: Visit,
  handle: (work: Work, row: ConnectionRow, credential: Credential) => Promise<Result>,
): Promise<Result> {
  return transact(visit.platform, visit.principal, async (work) => {
    const row = await lockConnection(work.db, visit.row.id);
    if (row.revokedAt || destinationOf(row) !== destinationOf(visit.row)) {
      throw new McpProblem(`The connection ${row.name} has been revoked or given another address.`);
    }
    return handle(work, row, await openCredential(work, row));
  });
}

/**
 * A refresh token may be good for one use, and a second can end the whole grant, so one process renews while the others
 * wait. Its turn is written down, because a lock would tie up the database for as long as a tenant's server liked.
 */
async function takeTurn(visit: Visit): Promise<{ credential: Credential; mine?: OAuthGrant }> {
  for (;;) {
    const turn = await withConnection(visit, async (work, row, credential) => {
      const { oauth } = credential;
      if (!oauth || oauth.access_token !== visit.credential.oauth?.access_token) return { credential };
      if ((oauth.renewing_until ?? 0) > Date.now()) return null;
      await replaceCredential(work, row, { ...credential, oauth: { ...oauth, renewing_until: Date.now() + TURN_MS } });
      return { credential, mine: oauth };
    });
    if (turn) return turn;
    await sleep(POLL_MS);
    if (visit.signal.aborted) throw new McpProblem("The connection's token was not renewed in time.");
  }
}

function endTurn(visit: Visit, old: OAuthGrant, next: OAuthGrant | null): Promise<Credential> {
  return withConnection(visit, async (work, row, kept) => {
    // Someone has authorised it afresh meanwhile.
    if (kept.oauth?.access_token !== old.access_token) return kept;
    const { oauth: _old, ...rest } = kept;
    const credential = next ? { ...rest, oauth: { ...next, renewing_until: undefined } } : rest;
    const isNewKey = next && next.refresh_token !== old.refresh_token && !kept.secret;
    await replaceCredential(work, row, credential, isNewKey ? { secretSetAt: new Date() } : {});
    if (!next) work.audit({ type: "connection.authorisation_lost", payload: { id: row.id, name: row.name } });
    return credential;
  });
}

async function renew(visit: Visit, grant: OAuthGrant): Promise<Credential> {
  if (!grant.refresh_token) return endTurn(visit, grant, null);
  const { refreshGrant } = await import("./tokens.ts");
  // Not the visit's signal: to stop half-way would lose the new token with the old one spent.
  const way = { egress: visit.egress, signal: AbortSignal.timeout(PATIENCE_MS) };
  const isOwnClient = !visit.row.settings.client_id;
  const next = await refreshGrant(way, grant, grant.refresh_token, isOwnClient).catch(async (error: unknown) => {
    await endTurn(visit, grant, grant);
    throw error;
  });
  return endTurn(visit, grant, next);
}

/** The connection's credential, with a newer token than the visit's. Throws McpProblem. */
export async function renewed(visit: Visit): Promise<Credential> {
  const turn = await takeTurn(visit);
  const credential = turn.mine ? await renew(visit, turn.mine) : turn.credential;
  if (credential.oauth) return credential;
  const { name } = visit.row;
  throw new McpProblem(`The connection ${name} is not authorised. Run \`remit connections authorise ${name}\`.`);
}

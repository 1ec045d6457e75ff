import { hidingSecrets } from "@remit/core";
import type { Egress } from "@remit/egress";
import { type Credential, ownHeaders, secretsOf } from "../connections/credential.ts";
import type { ConnectionRow } from "../connections/read.ts";
import type { Principal } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import type { Link, SavedSession } from "./link.ts";
import { renewed } from "./oauth/renew.ts";
import { McpProblem } from "./problem.ts";

/** One use of a connection, with no transaction open. */
export interface Visit {
  platform: Platform;
  principal: Principal;
  egress: Egress;
  signal: AbortSignal;
  row: ConnectionRow;
  /** Replaced when its token is renewed. */
  credential: Credential;
}

/** Hides the visit's credential, as it stands now, in what its server has said. */
export function scrubberOf({ credential }: Pick<Visit, "credential">): (text: string) => string {
  return hidingSecrets(secretsOf(credential));
}

function headersOf({ row, credential }: Visit): Record<string, string> {
  const { secret, oauth } = credential;
  const own = ownHeaders(credential);
  if (oauth) return { ...own, authorization: `Bearer ${oauth.access_token}` };
  return row.settings.auth === "key" && secret ? { authorization: `Bearer ${secret}`, ...own } : own;
}

function refusedCredential({ name, settings }: ConnectionRow, status: number): McpProblem {
  const fix = {
    key: "Give it a valid key.",
    oauth: `Run \`remit connections authorise ${name}\`.`,
    none: "Give it a secret, or `auth: oauth`.",
  }[settings.auth ?? "none"];
  return new McpProblem(`The server did not let the connection ${name} in (HTTP ${status}). ${fix}`, status);
}

function noServer({ name }: ConnectionRow, status: number): McpProblem {
  const fix = "Its base_url must be the server's Streamable HTTP endpoint, which often ends in /mcp.";
  return new McpProblem(`No MCP server answers at the address of ${name} (HTTP ${status}). ${fix}`, status);
}

/** Opens a link with the connection's credential. What it tries again is only the greeting. Throws McpProblem. */
export async function reach(visit: Visit, saved?: SavedSession): Promise<Link> {
  const { egress, signal, row } = visit;
  // The SDK is slow to load, and most processes never need it.
  const { openLink } = await import("./link.ts");
  const { oauth } = visit.credential;
  const isDue = row.settings.auth === "oauth" && (!oauth || (oauth.renew_at ?? Infinity) <= Date.now());
  if (isDue) visit.credential = await renewed(visit);

  for (let [session, mayRenew] = [saved, oauth !== undefined && !isDue]; ;) {
    try {
      return await openLink({ egress, url: row.baseUrl, headers: headersOf(visit), signal }, session);
    } catch (error) {
      const status = error instanceof McpProblem ? error.status : null;
      if (status === 401 && mayRenew) [visit.credential, mayRenew] = [await renewed(visit), false];
      // Servers say in many ways that they have forgotten a session.
      else if (session?.sessionId) session = undefined;
      else if (status === 404 || status === 405) throw noServer(row, status);
      else throw status === 401 || status === 403 ? refusedCredential(row, status) : error;
    }
  }
}

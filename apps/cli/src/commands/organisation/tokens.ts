import type { Client, Token } from "@remit/contracts";
import type { Command } from "commander";
import { listAll } from "../../client/pages.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";

interface Kind {
  service?: true;
}

function tokensOf(client: Client, { service }: Kind): Promise<Token[]> {
  return listAll(client, service ? "listServiceTokens" : "listTokens", {});
}

async function list(client: Client, kind: Kind): Promise<Outcome> {
  const none = "There are none. Tokens are made in the dashboard.";
  return listed(await tokensOf(client, kind), none, ["ID", "NAME", "EXPIRES", "LAST USED", "SCOPES"], (token) => [
    token.id,
    token.name,
    shortTime(token.expires_at),
    token.last_used_at ? shortTime(token.last_used_at) : "never",
    token.scopes?.join(" ") ?? "all",
  ]);
}

async function revoke(client: Client, given: string, kind: Kind): Promise<Outcome> {
  const [token, other] = (await tokensOf(client, kind)).filter(({ id, name }) => id === given || name === given);
  const listing = `\`remit tokens list${kind.service ? " --service" : ""}\``;
  if (!token) throw new Error(`There is no token ${given}. ${listing} shows them.`);
  if (other) throw new Error(`Several tokens are called ${given}. Give an id from ${listing}.`);
  const revoked = await client.call(kind.service ? "revokeServiceToken" : "revokeToken", { token_id: token.id });
  return said(revoked, `Revoked the token ${token.name}.`);
}

export function addTokens(program: Command): void {
  const tokens = program.command("tokens").description("list and revoke tokens");
  const service = ["--service", "the organisation's service tokens, and not your own"] as const;
  tokens
    .command("list")
    .description("list tokens with their last use")
    .option(...service)
    .action(action(list));
  changing(tokens, "revoke <name-or-id>", "revoke a token")
    .option(...service)
    .action(action(revoke));
}

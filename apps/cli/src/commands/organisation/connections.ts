import { type Client, type Connection, type ConnectionTools, STALE_AFTER_DAYS } from "@remit/contracts";
import type { Command } from "commander";
import { listAll } from "../../client/pages.ts";
import { table } from "../../output/table.ts";
import { escapeLine, escapeText } from "../../output/terminal.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";

function notesOn({ type, status, stale, tools, last_test, untrusted }: Connection): string {
  const notes = [
    untrusted && "untrusted",
    stale && `over ${STALE_AFTER_DAYS} days old`,
    type === "mcp" && status === "ready" && !tools && "tools not listed",
    tools?.changed && "tools changed",
    last_test?.ok === false && "test failed",
  ];
  return notes.filter(Boolean).join(", ");
}

async function list(client: Client): Promise<Outcome> {
  const all = await listAll(client, "listConnections", {});
  const headings = ["NAME", "TYPE", "OF", "STATUS", "ADDRESS", "NOTES"];
  return listed(all, "There are none. `remit init` writes one.", headings, (one) => [
    one.name,
    one.type,
    one.person?.name ?? "team",
    one.status.replace("_", " "),
    one.base_url,
    notesOn(one),
  ]);
}

async function test(client: Client, name: string): Promise<Outcome> {
  const result = await client.call("testConnection", { name });
  if (!result.ok) process.exitCode = 1;
  const part = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${escapeLine(line)}`)] : [];
  const lines = [
    ...part("Failed:", result.problem ? [result.problem] : []),
    ...part("Established:", result.established),
    ...part("Not established:", result.not_established),
  ];
  return [result, lines.join("\n")];
}

async function authorise(client: Client, name: string): Promise<Outcome> {
  const begun = await client.call("beginAuthorisation", { name });
  return [
    begun,
    `Within ten minutes, open this in a browser where you are signed in to Remit:\n${escapeLine(begun.url)}`,
  ];
}

function describeTools(name: string, { tools, taken_at, pending }: ConnectionTools): string {
  const rows = tools.map(({ offered_as, problem, description }) => [
    offered_as,
    problem ? `Not offered: ${problem}` : escapeLine(description, 80),
  ]);
  const none = taken_at ? "The server has no tools." : `None is listed yet. Run \`remit connections test ${name}\`.`;
  const accepted = rows.length > 0 ? table(["TOOL", "DESCRIPTION"], rows) : none;
  if (!pending) return accepted;
  const changes = pending.changes.map(
    (one) =>
      `${escapeLine(one.name)} is ${one.change}:\n${escapeText(one.diff.slice(one.diff.indexOf("@@")).trimEnd())}`,
  );
  const next = `New runs get these changes after \`remit connections accept ${name} ${pending.digest}\`.`;
  return [accepted, ...changes, next].join("\n\n");
}

async function showTools(client: Client, name: string): Promise<Outcome> {
  const tools = await client.call("getConnectionTools", { name });
  return [tools, describeTools(name, tools)];
}

async function accept(client: Client, name: string, digest: string): Promise<Outcome> {
  return said(
    await client.call("acceptConnectionTools", { name, digest }),
    `New runs get the changed tools of ${name}.`,
  );
}

async function revoke(client: Client, name: string): Promise<Outcome> {
  return said(
    await client.call("revokeConnection", { name }),
    `Revoked ${name}. No run can use it, not even a live one.`,
  );
}

async function reinstate(client: Client, name: string): Promise<Outcome> {
  const connection = await client.call("reinstateConnection", { name });
  const next = connection.status === "ready" ? "" : ` Now run \`remit connections authorise ${name}\`.`;
  return said(connection, `Reinstated ${name}.${next}`);
}

export function addConnections(program: Command): void {
  const parent = program
    .command("connections")
    .description("test, authorise and revoke connections; `remit apply` adds them");
  parent.command("list").description("list connections with what needs attention").action(action(list));
  parent
    .command("test <name>")
    .description("try one, and say what that did and did not establish")
    .action(action(test));
  parent
    .command("authorise <name>")
    .alias("authorize")
    .description("begin OAuth for an MCP server")
    .action(action(authorise));
  parent
    .command("tools <name>")
    .description("show an MCP server's tools, and any change to them")
    .action(action(showTools));
  changing(parent, "accept <name> <digest>", "accept the change that `tools` showed").action(action(accept));
  changing(parent, "revoke <name>", "stop every use of one, by live runs too").action(action(revoke));
  changing(parent, "reinstate <name>", "let runs use a revoked one").action(action(reinstate));
}

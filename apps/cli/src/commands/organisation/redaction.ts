import { text as readText } from "node:stream/consumers";
import type { Client } from "@remit/contracts";
import type { Command } from "commander";
import { escapeText } from "../../output/terminal.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";

const NONE = "There are none, so only the built-in kinds are hidden. Add one with `remit redaction add NAME PATTERN`.";

async function list(client: Client): Promise<Outcome> {
  const { items } = await client.call("listRedactionPatterns", {});
  return listed(items, NONE, ["NAME", "PATTERN"], ({ name, pattern }) => [
    name,
    pattern ?? "(for admins and auditors)",
  ]);
}

async function add(client: Client, name: string, pattern: string): Promise<Outcome> {
  const { items } = await client.call("saveRedactionPattern", { name, pattern });
  return said(
    items,
    `From now on, runs record its matches as [REDACTED:own:${name}]. Earlier records stay as they are.`,
  );
}

async function remove(client: Client, name: string): Promise<Outcome> {
  const { items } = await client.call("removeRedactionPattern", { name });
  return said(items, `Removed the pattern ${name}. What it has hidden stays hidden.`);
}

async function attempt(client: Client, given: string | undefined, { pattern }: { pattern?: string }): Promise<Outcome> {
  if (given === undefined && process.stdin.isTTY)
    throw new Error("Give the text as an argument, or on standard input.");
  const result = await client.call("tryRedaction", { text: given ?? (await readText(process.stdin)), pattern });
  return [result, escapeText(result.text.replaceAll("\r\n", "\n")).trimEnd()];
}

export function addRedaction(program: Command): void {
  const redaction = program.command("redaction").description("hide the organisation's own kinds of secret in records");
  redaction.command("list").description("list the organisation's patterns").action(action(list));
  changing(redaction, "add <name> <pattern>", "add a pattern in RE2 syntax, or replace the one of that name").action(
    action(add),
  );
  changing(redaction, "remove <name>", "remove a pattern").action(action(remove));
  redaction
    .command("try")
    .description("show how a text would be recorded; nothing is stored")
    .argument("[text]", "by default, standard input")
    .option("--pattern <pattern>", "also with this pattern, before you add it")
    .action(action(attempt));
}

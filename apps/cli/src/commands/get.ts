import type { ResourceKind, ResourceText } from "@remit/contracts";
import { type Command, InvalidArgumentError, Option } from "commander";
import { listAll } from "../client/pages.ts";
import { connect } from "../client/session.ts";
import { describeOrigin } from "../output/origin.ts";
import { printResult } from "../output/result.ts";
import { table } from "../output/table.ts";
import { printExact } from "../output/terminal.ts";

const SPELLINGS: [RegExp, ResourceKind | "all"][] = [
  [/^agents?$/i, "Agent"],
  [/^connections?$/i, "Connection"],
  [/^polic(y|ies)$/i, "Policy"],
  [/^repo(s|sitory|sitories)?$/i, "Repository"],
  [/^skills?$/i, "Skill"],
  [/^triggers?$/i, "Trigger"],
  [/^webhooks?$/i, "Webhook"],
  [/^all$/i, "all"],
];

function parseKind(value: string): ResourceKind | "all" {
  const kind = SPELLINGS.find(([spelling]) => spelling.test(value))?.[1];
  if (kind) return kind;
  throw new InvalidArgumentError(
    "Give agents, connections, policies, repositories, skills, triggers, webhooks or all.",
  );
}

function summary(resources: ResourceText[]): string {
  const rows = resources.map(({ kind, name, version, managed_by }) => [
    kind,
    name,
    String(version ?? ""),
    describeOrigin(managed_by),
  ]);
  return rows.length > 0 ? table(["KIND", "NAME", "VERSION", "APPLIED FROM"], rows) : "There are none.";
}

async function get(
  given: ResourceKind | "all" | undefined,
  name: string | undefined,
  { output, archived }: { output?: "yaml"; archived?: true },
  command: Command,
): Promise<void> {
  const { client } = await connect();
  const kind = given === "all" ? undefined : given;
  const query = { kind, name, state: archived ? "archived" : "active" } as const;
  const resources = await listAll(client, "listResources", query);
  if (name && resources.length === 0) {
    throw new Error(
      `There is no ${kind?.toLowerCase() ?? "resource"} ${name}. \`remit get\` lists them, and --archived the rest.`,
    );
  }
  if (output === "yaml" && !command.optsWithGlobals().json) printExact(resources.map(({ yaml }) => yaml).join("---\n"));
  else printResult(command, resources, () => summary(resources));
}

export function addGet(program: Command): void {
  program
    .command("get")
    .description("list resources, or print them as the files that apply takes")
    .argument("[kind]", "agents, connections, policies, repositories, skills, triggers, webhooks or all", parseKind)
    .argument("[name]", "only the one of this name")
    .addOption(new Option("-o, --output <format>", "print their documents, without secrets").choices(["yaml"]))
    .option("--archived", "those that were pruned")
    .action(get);
}

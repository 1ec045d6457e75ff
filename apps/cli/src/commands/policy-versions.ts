import type { Client, Policy } from "@remit/contracts";
import { unifiedDiff } from "@remit/core";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { listAll } from "../client/pages.ts";
import { connect } from "../client/session.ts";
import { colourDiff } from "../output/diff.ts";
import { describeOrigin } from "../output/origin.ts";
import { printResult } from "../output/result.ts";
import { table } from "../output/table.ts";
import { escapeLine } from "../output/terminal.ts";
import { shortTime } from "../output/time.ts";
import { parseCount } from "./arguments.ts";

/** Newest first. */
function versionsOf(client: Client, name: string): Promise<Policy[]> {
  return listAll(client, "listPolicyVersions", { name });
}

function pick(versions: Policy[], wanted = versions.length): Policy {
  const policy = versions.find(({ version }) => version === wanted);
  if (policy) return policy;
  throw new Error(`There is no version ${wanted}. The newest is ${versions.length}.`);
}

async function history(name: string, _options: object, command: Command): Promise<void> {
  const versions = await versionsOf((await connect()).client, name);
  const rows = versions.map(({ version, published_at, published_by, origin }) => [
    String(version),
    shortTime(published_at),
    published_by?.name ?? "Remit",
    describeOrigin(origin),
  ]);
  printResult(command, versions, () => table(["VERSION", "PUBLISHED", "BY", "APPLIED FROM"], rows));
}

async function diff(
  name: string,
  from: number,
  to: number | undefined,
  _options: object,
  command: Command,
): Promise<void> {
  const versions = await versionsOf((await connect()).client, name);
  const [before, after] = [pick(versions, from), pick(versions, to)];
  const patch = unifiedDiff(before.source, after.source, `Policy/${name}`);
  printResult(command, { name, from, to: after.version, diff: patch }, () => colourDiff(patch) || "They are the same.");
}

async function revert(name: string, version: number, _options: object, command: Command): Promise<void> {
  const { client } = await connect();
  const versions = await versionsOf(client, name);
  const { source, managed_by } = pick(versions, version);
  const saved = await client.call("savePolicy", { name, source, base_version: pick(versions).version });
  for (const warning of saved.warnings) note(`Warning: ${warning}`);
  if (managed_by)
    note(escapeLine(`Warning: applying ${describeOrigin({ ...managed_by, commit: null })} again will undo this.`));
  printResult(
    command,
    saved,
    () =>
      `Version ${saved.version} of ${name} has the text of version ${version}.${saved.change === "restored" ? " It was archived, and is now restored." : ""}`,
  );
}

async function baseline(name: string | undefined, { none }: { none?: true }, command: Command): Promise<void> {
  if (name && none) throw new Error("Name a policy or give --none, not both.");
  const { client } = await connect();
  const { baseline_policy } =
    name || none
      ? await client.call("changeSettings", { baseline_policy: name ?? null })
      : (await client.call("getViewer", {})).organisation;
  printResult(command, { baseline_policy }, () =>
    baseline_policy ? `Every new run must also meet ${baseline_policy}.` : "There is no baseline.",
  );
}

export function addPolicyVersions(policy: Command): void {
  const onPolicy = (name: string, description: string): Command =>
    policy.command(name).description(description).argument("<name>", "a published policy");
  onPolicy("history", "list a policy's versions").action(history);
  onPolicy("diff", "compare two versions")
    .argument("<from>", "a version", parseCount)
    .argument("[to]", "another; the newest if left out", parseCount)
    .action(diff);
  onPolicy("revert", "publish an earlier version's text again")
    .argument("<version>", "as history shows it", parseCount)
    .action(revert);
  policy
    .command("baseline")
    .description("show or choose the policy that every run must meet besides its agent's")
    .argument("[name]", "a published policy")
    .option("--none", "have no baseline")
    .action(baseline);
}

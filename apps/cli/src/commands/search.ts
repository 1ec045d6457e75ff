import { type RunFilter, type RunMatch, RunStatus, Verdict } from "@remit/contracts";
import { headingOf, starterOf } from "@remit/core";
import { type Command, Option } from "commander";
import { note } from "../../bootstrap/progress.js";
import { collect, PAGE_SIZE } from "../client/pages.ts";
import { connect } from "../client/session.ts";
import { printResult } from "../output/result.ts";
import { escapeLine, paint } from "../output/terminal.ts";
import { shortTime } from "../output/time.ts";
import { parseCount } from "./arguments.ts";

const NONE = "No run matches. --file, --command, --tool and --verdict must all fit one call.";

function describeMatch({ run, calls, matching_calls }: RunMatch): string {
  const about = `${run.status}, ${run.agent.name} on ${run.repository.name}, ${shortTime(run.created_at)} by ${starterOf(run)}`;
  const lines = calls.map(({ seq, verdict, tool, matched }) =>
    [`#${seq}`.padEnd(5), verdict.padEnd(5), tool, matched.map(({ text }) => text).join(" · ")].join("  ").trimEnd(),
  );
  if (matching_calls > calls.length) lines.push(`and ${matching_calls - calls.length} more`);
  return [
    `${paint("bold", run.id)}  ${escapeLine(headingOf(run.task), 60)}`,
    `  ${paint("dim", escapeLine(about))}`,
    ...lines.map((line) => `  ${escapeLine(line)}`),
  ].join("\n");
}

async function search({ limit, ...filter }: RunFilter & { limit: number }, command: Command): Promise<void> {
  if (Object.keys(filter).length === 0)
    throw new Error("Say what to look for, as in `remit runs search --file src/total.js`.");
  const { client } = await connect();
  let behind = false;
  const matches = await collect(async (cursor) => {
    const page = await client.call("searchRuns", { ...filter, cursor, limit: Math.min(limit, PAGE_SIZE) });
    behind ||= page.catching_up;
    return page;
  }, limit);
  printResult(command, matches, () => matches.map(describeMatch).join("\n\n") || NONE);
  if (behind) note("Warning: search is still reading the ledger, so newer runs are missing.");
}

export function addSearch(runs: Command): void {
  runs
    .command("search")
    .description("find runs by file, command, tool or person, with the calls that matched")
    .option("--file <text>", "part of a path that was read or written, or that a command names")
    .option("--command <text>", "part of a command")
    .option("--tool <name>", "a tool's name, such as Edit")
    .addOption(new Option("--verdict <verdict>", "the gate's answer to the call").choices(Verdict.options))
    .option("--person <email>", "who started the run")
    .option("--agent <name>", "only this agent's runs")
    .option("--repository <name>", "only runs on this repository")
    .addOption(new Option("--status <status>", "only runs in this state").choices(RunStatus.options))
    .option("--limit <count>", "how many runs to list", parseCount, 50)
    .action(search);
}

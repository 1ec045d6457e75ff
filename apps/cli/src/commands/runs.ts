import { buffer, text } from "node:stream/consumers";
import { type Client, hasPayload, RunStatus } from "@remit/contracts";
import { type Command, Option } from "commander";
import { note } from "../../bootstrap/progress.js";
import { type AnyRunEvent, followEvents } from "../client/follow.ts";
import { collect, listAll } from "../client/pages.ts";
import { connect } from "../client/session.ts";
import { colourDiff } from "../output/diff.ts";
import { printResult, wantsJson } from "../output/result.ts";
import { describeRun, runTable } from "../output/runs.ts";
import { escapeLine, escapeText, print } from "../output/terminal.ts";
import { createTimeline, emptiedLine } from "../output/timeline.ts";
import { parseCount } from "./arguments.ts";
import { addErase } from "./erase.ts";
import { addPublish } from "./publish.ts";
import { addContinue } from "./run.ts";
import { addSearch } from "./search.ts";
import { shortIdArgument } from "./short-ids.ts";

const NO_RUNS = "There are no runs. Start one with `remit run --agent NAME --repo . --task TEXT`.";

async function list(
  options: { limit: number; status?: RunStatus; agent?: string; trigger?: string },
  command: Command,
): Promise<void> {
  const { client } = await connect();
  const runs = await listAll(client, "listRuns", options, options.limit);
  const empty = options.status || options.agent || options.trigger ? "No run matches." : NO_RUNS;
  printResult(command, runs, () => (runs.length > 0 ? runTable(runs) : empty));
}

function showing(route: "getRun" | "cancelRun") {
  return async (id: string, _options: object, command: Command): Promise<void> => {
    const session = await connect();
    const run = await session.client.call(route, { run_id: id });
    printResult(command, run, () => describeRun(run, session.link(`runs/${id}`)));
  };
}

function eventsOf(client: Client, id: string): Promise<AnyRunEvent[]> {
  return collect((cursor) => client.call("listRunEvents", { run_id: id, after: Number(cursor ?? 0) }));
}

async function isErased(client: Client, id: string): Promise<boolean> {
  return Boolean((await client.call("getRun", { run_id: id })).erased);
}

async function events(id: string, { follow }: { follow?: true }, command: Command): Promise<void> {
  const { client } = await connect();
  const source = follow ? followEvents(client, id) : await eventsOf(client, id);
  const all: AnyRunEvent[] = [];
  const lineFor = createTimeline(process.stdout);
  let erased: boolean | undefined;
  for await (const event of source) {
    const line = hasPayload(event)
      ? lineFor(event)
      : emptiedLine(event, (erased ??= await isErased(client, id)), process.stdout);
    if (wantsJson(command)) all.push(event);
    else if (line) print(line);
  }
  if (wantsJson(command)) printResult(command, all, String);
  if (erased === false) {
    note("Some of this run's content is missing, and no erasure accounts for it. The database has been tampered with.");
    process.exitCode = 1;
  }
}

async function diff(id: string, { review }: { review?: true }, command: Command): Promise<void> {
  const { client } = await connect();
  const patch = await buffer(await client.call("getRunDiff", { run_id: id, review }));
  const lacking = (await eventsOf(client, id))
    .filter(hasPayload)
    .filter((event) => event.type === "artifact.failed")
    .find(({ payload }) => payload.kind === "diff");
  if (lacking) note(`Warning: ${escapeLine(lacking.payload.message)}`);
  // `git apply` needs the exact bytes, so only a terminal gets escapes.
  if (!wantsJson(command) && !process.stdout.isTTY) process.stdout.write(patch);
  else printResult(command, { id, diff: String(patch) }, () => colourDiff(String(patch)) || "The run changed nothing.");
}

async function logs(id: string, _options: object, command: Command): Promise<void> {
  const log = await text(await (await connect()).client.call("getRunLog", { run_id: id }));
  printResult(command, { id, log }, () => escapeText(log).trimEnd());
}

export function addRuns(program: Command): void {
  const runs = program.command("runs").description("list, search, inspect, cancel, continue, publish and erase runs");
  const onRun = (name: string, description: string): Command =>
    runs.command(name).description(description).addArgument(shortIdArgument("run"));

  runs
    .command("list")
    .description("list runs, newest first")
    .addOption(new Option("--status <status>", "only runs in this state").choices(RunStatus.options))
    .option("--agent <name>", "only this agent's runs")
    .option("--trigger <name>", "only this trigger's runs")
    .option("--limit <count>", "how many to list", parseCount, 50)
    .action(list);
  addSearch(runs);
  onRun("show", "show a run's state and cost").action(showing("getRun"));
  onRun("events", "show a run's timeline; with --json, every event of its ledger")
    .option("--follow", "go on until the run finishes")
    .action(events);
  onRun("diff", "print what a finished run changed, as a patch for git apply")
    .option("--review", "look at it although it is quarantined")
    .action(diff);
  onRun("logs", "print a finished run's redacted harness log").action(logs);
  onRun("cancel", "cancel a run, keeping its work").action(showing("cancelRun"));
  addContinue(runs);
  addPublish(runs);
  addErase(runs);
}

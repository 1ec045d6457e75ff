import type { BudgetDocument, PublishRequest, Run } from "@remit/contracts";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { followRun } from "../client/follow.ts";
import { resolveSource } from "../client/repository.ts";
import { connect, type Session } from "../client/session.ts";
import { warnOfCaps } from "../output/caps.ts";
import { printResult } from "../output/result.ts";
import { describeRun } from "../output/runs.ts";
import { createTimeline } from "../output/timeline.ts";
import { parseCount, parseDollars, repeated } from "./arguments.ts";
import { followPublication, howToAnswer, withPublishOptions } from "./publish.ts";
import { shortIdArgument } from "./short-ids.ts";

interface StartOptions extends PublishRequest {
  pr?: true;
  autonomous?: true;
  wait?: true;
  maxCost?: number;
  maxTokens?: number;
  maxToolCalls?: number;
  maxTime?: string;
}

interface RunOptions extends StartOptions {
  agent: string;
  repo: string;
  task: string;
  ref?: string;
  untrusted?: true;
  with?: string[];
}

function withStartOptions(command: Command): Command {
  command.option("--pr", "once it completes, push its diff to a new branch and open a pull request");
  return withPublishOptions(command)
    .option("--autonomous", "nobody is watching: what would ask gets the policy's fallback")
    .option("--max-cost <dollars>", "a tighter budget than the agent's", parseDollars)
    .option("--max-tokens <count>", "likewise, in tokens", parseCount)
    .option("--max-tool-calls <count>", "likewise, in tool calls", parseCount)
    .option("--max-time <duration>", "likewise, in working time such as 10m")
    .option("--wait", "follow the run, and exit with 0 only if it completes");
}

function budgetOf({ maxCost, maxTokens, maxToolCalls, maxTime }: StartOptions): BudgetDocument | undefined {
  const budget = { cost_usd: maxCost, tokens: maxTokens, tool_calls: maxToolCalls, wall_clock: maxTime };
  return Object.values(budget).some((limit) => limit !== undefined) ? budget : undefined;
}

function publishOf({ pr, title, base }: StartOptions): PublishRequest | undefined {
  if (!pr && (title ?? base) !== undefined) throw new Error("--title and --base are for a pull request. Add --pr.");
  return pr && { title, base };
}

async function showProgress(session: Session, runId: string): Promise<void> {
  note(`Run ${runId} has started. Ctrl-C stops watching, and leaves it running.`);
  const lineFor = createTimeline(process.stderr);
  for await (const event of followRun(session.client, runId)) {
    const line = lineFor(event);
    if (line) note(line);
    if (event.type === "approval.requested") note(howToAnswer(session, event.payload.approval_id));
  }
}

export async function report(
  session: Session,
  started: Run,
  { wait }: Pick<StartOptions, "wait">,
  command: Command,
): Promise<void> {
  let run = started;
  // The run exists, and its id matters more than a warning does.
  await warnOfCaps(session.client).catch(() => {});
  if (wait) {
    await showProgress(session, run.id);
    run = await session.client.call("getRun", { run_id: run.id });
    if (run.publication) run.publication = await followPublication(session, run.publication);
    if (run.status !== "completed" || (run.publication && run.publication.status !== "published")) process.exitCode = 1;
  }
  printResult(command, run, () => describeRun(run, session.link(`runs/${run.id}`)));
  if (!wait) return note(`Follow it with: remit runs events ${run.id} --follow`);
  if (run.artifacts.some(({ kind, quarantined }) => kind === "file" || quarantined)) {
    note(`See what it left with: remit artifacts list ${run.id}`);
  }
  if (run.publication?.status === "published") return;
  if (run.artifacts.some(({ kind, size, quarantined }) => kind === "diff" && size > 0 && !quarantined)) {
    note(
      `Take its changes${run.continues ? ", the earlier runs' included," : ""} with: remit runs diff ${run.id} | git apply`,
    );
  }
}

export function addRun(program: Command): void {
  const run = program
    .command("run")
    .description("start a run")
    .requiredOption("--agent <name>", "the agent to run")
    .requiredOption("--repo <name-path-or-url>", "a local path is uploaded, uncommitted changes included")
    .requiredOption("--task <text>", "what the agent should do")
    .option("--ref <ref>", "a branch, tag or commit to start from")
    .option("--untrusted", "a read-only workspace, no open host and no brokered tool")
    .option("--with <connection>", "also use a personal connection of yours; may be repeated", repeated);
  withStartOptions(run).action(async (options: RunOptions, command: Command) => {
    const { agent, task, autonomous, untrusted } = options;
    const publish = publishOf(options);
    const session = await connect();
    const source = await resolveSource(session.client, options);
    const input = {
      agent,
      task,
      autonomous,
      tier: untrusted && ("untrusted" as const),
      budget: budgetOf(options),
      connections: options.with,
      publish,
      ...source,
    };
    await report(session, await session.client.call("createRun", input), options, command);
  });
}

export function addContinue(runs: Command): void {
  const follow = runs
    .command("continue")
    .description("follow up on a run that has ended, starting from its diff and its summary")
    .addArgument(shortIdArgument("run"))
    .requiredOption("-m, --message <text>", "what the agent should do next");
  withStartOptions(follow).action(async (id: string, options: StartOptions & { message: string }, command: Command) => {
    const { message, autonomous } = options;
    const input = { run_id: id, message, autonomous, budget: budgetOf(options), publish: publishOf(options) };
    const session = await connect();
    await report(session, await session.client.call("continueRun", input), options, command);
  });
}

import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { followRun } from "../client/follow.ts";
import { resolveSource } from "../client/repository.ts";
import { connect, type Session } from "../client/session.ts";
import { printResult } from "../output/result.ts";
import { describeRun } from "../output/runs.ts";
import { timelineLine } from "../output/timeline.ts";

interface RunOptions {
  agent: string;
  repo: string;
  task: string;
  ref?: string;
  autonomous?: true;
  wait?: true;
}

async function showProgress(session: Session, runId: string): Promise<void> {
  note(`Run ${runId} has started. Ctrl-C stops watching, and leaves it running.`);
  for await (const event of followRun(session.client, runId)) {
    const line = timelineLine(event, process.stderr);
    if (line) note(line);
    if (event.type !== "approval.requested") continue;
    const id = event.payload.approval_id;
    note(`  Answer at ${session.link(`approvals/${id}`)}\n  or with: remit approvals approve ${id}`);
  }
}

export function addRun(program: Command): void {
  program
    .command("run")
    .description("start a run")
    .requiredOption("--agent <name>", "the agent to run")
    .requiredOption("--repo <name-path-or-url>", "a local path is uploaded, uncommitted changes included")
    .requiredOption("--task <text>", "what the agent should do")
    .option("--ref <ref>", "a branch, tag or commit to start from")
    .option("--autonomous", "nobody is watching: what would ask gets the policy's fallback")
    .option("--wait", "follow the run, and exit with 0 only if it completes")
    .action(async ({ agent, repo, task, ref, autonomous, wait }: RunOptions, command: Command) => {
      const session = await connect();
      const { client } = session;
      const input = { agent, task, autonomous, ...(await resolveSource(client, repo, ref)) };
      let run = await client.call("createRun", input);
      if (wait) {
        await showProgress(session, run.id);
        run = await client.call("getRun", { run_id: run.id });
        if (run.status !== "completed") process.exitCode = 1;
      }
      printResult(command, run, () => describeRun(run, session.link(`runs/${run.id}`)));
      if (!wait) note(`Follow it with: remit runs events ${run.id} --follow`);
      else if (run.artifacts.some(({ kind, size }) => kind === "diff" && size > 0)) {
        note(`Take its changes with: remit runs diff ${run.id} | git apply`);
      }
    });
}

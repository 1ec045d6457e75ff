import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { Client } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { courseTopic } from "@remit/services";
import { startGitHost } from "@remit/testkit/git";
import postgres from "postgres";
import { SAMPLE } from "./bare-harness.ts";
import { type Bench, openBench } from "./install.ts";
import { addAgent } from "./light-runs.ts";
import { startServer, startWorker } from "./process.ts";

export interface RealRuns extends AsyncDisposable {
  client: Client;
  bench: Bench;
  /** Returns once the run is accepted. `ended` settles when it is sealed, and rejects unless it completed. */
  start(task: string): Promise<{ id: string; ended: Promise<void> }>;
}

function sampleFiles(): Record<string, Buffer> {
  const files = readdirSync(SAMPLE, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(paths.map((path) => [relative(SAMPLE, path), readFileSync(path)]));
}

/** A gateway and a worker, which run Claude Code under bubblewrap on the sample, fetched over HTTPS. */
export async function openRealRuns(modelUrl: string, settings: Record<string, string> = {}): Promise<RealRuns> {
  await using stack = new AsyncDisposableStack();
  const host = stack.adopt(await startGitHost(), (started) => started.close());
  const { url } = host.addRepository("example/shop", sampleFiles(), { private: false });
  const bench = stack.use(await openBench({ REMIT_EGRESS_CA: host.caFile, REMIT_SANDBOX: "bubblewrap", ...settings }));
  const { install, client } = bench;
  const admin = stack.use(postgres(install.adminUrl, { max: 1 }));
  await addAgent(client, modelUrl);
  stack.use(await startServer("gateway", install.env));
  stack.use(await startWorker(install));

  async function untilCompleted(id: string): Promise<void> {
    const watch = install.platform.signals.watch(courseTopic(id));
    let run;
    do {
      await watch.next(2000);
      [run] = await admin`select status, outcome from runs where id = ${id}`;
    } while (!isFinished(run?.status));
    watch.close();
    if (run?.status !== "completed") throw new Error(`A run did not complete: ${JSON.stringify(run?.outcome)}`);
  }

  const owned = stack.move();
  return {
    client,
    bench,
    async start(task) {
      const { id } = await client.call("createRun", { agent: "fixer", repository: { url }, task });
      return { id, ended: untilCompleted(id) };
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

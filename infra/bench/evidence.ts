import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { signLogs } from "@remit/services";
import { startServer } from "@remit/testkit/stack";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import type { Bench } from "./install.ts";
import { recordLongRun } from "./long-run.ts";
import { median, timeOf } from "./sampling.ts";

const SAMPLES = 50;
const TELL_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

async function sample(name: string, measure: (turn: number) => Promise<number>): Promise<void> {
  const times: number[] = [];
  for (let turn = 0; turn < SAMPLES; turn++) times.push(Math.round(await measure(turn)));
  console.log(`${name}: median ${median(times)} ms, worst of ${SAMPLES} ${Math.max(...times)} ms`);
}

/** The real command in a process of its own, which must succeed. */
async function command({ install, login }: Bench, line: string): Promise<string> {
  const args = ["--import", TELL_PEAK, join(CHECKOUT, "apps/cli/bin/remit.js"), ...line.split(" ")];
  const options = { cwd: install.platform.settings.dataDir, env: { PATH: process.env.PATH, ...login } };
  const running = promisify(execFile)(process.execPath, args, options);
  const [ms, { stdout, stderr }] = [await timeOf(() => running), await running];
  const peak = (Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6;
  console.log(`remit ${line}: ${seconds(ms)}, peak resident memory ${Math.round(peak)} MB`);
  return stdout;
}

/** The least that any verifier must do. */
async function parseAndHash(file: string): Promise<void> {
  for await (const line of createInterface(createReadStream(file))) {
    createHash("sha256")
      .update(JSON.stringify(JSON.parse(line)))
      .digest();
  }
}

async function checkpointDelay({ client }: Bench, turn: number): Promise<number> {
  const size = async (): Promise<number> => (await client.call("listCheckpoints", { limit: 1 })).items[0]?.size ?? 0;
  // So that events fall at every point of the signer's round.
  await sleep((turn * 37) % 500);
  const before = await size();
  return timeOf(async () => {
    await client.call("createTeam", { slug: `team-${turn}`, name: "A team" });
    while ((await size()) === before) await sleep(20);
  });
}

/** Prints what it costs to sign, prove, export and verify a log whose events are nearly all of one run. */
export async function benchEvidence(bench: Bench, events: number): Promise<void> {
  const { install, client } = bench;
  let stream = "";
  const recording = await timeOf(async () => (stream = await recordLongRun(bench, events)));
  console.log(`recording the run: ${seconds(recording)}`);
  const signing = await timeOf(async () => {
    while (await signLogs(install.platform, { stoppedToo: false }));
  });
  console.log(`signing that backlog: ${seconds(signing)}`);

  await sample("baseline, a plain read of the API", () => timeOf(() => client.call("getViewer", {})));
  const at = (turn: number): number => 1 + Math.floor((turn * events) / SAMPLES);
  await sample("an inclusion proof", (turn) => timeOf(() => client.call("proveInclusion", { stream, seq: at(turn) })));
  await sample("a consistency proof", (turn) => timeOf(() => client.call("proveConsistency", { from: at(turn) })));

  await command(bench, "--version");
  await command(bench, "audit watch --once --checkpoint kept");
  await command(bench, `export ${stream} -o run.jsonl`);
  const file = join(install.platform.settings.dataDir, "run.jsonl");
  const reading = await timeOf(() => parseAndHash(file));
  console.log(`baseline, parsing and hashing its ${Math.round(statSync(file).size / 1e6)} MB: ${seconds(reading)}`);
  const verified = await command(bench, "verify run.jsonl --checkpoint kept");
  console.log(
    verified
      .split("\n")
      .filter((line) => /^(Verified|Records|Calls)/.test(line))
      .join("\n"),
  );
  await command(bench, "audit verify --checkpoint kept");

  // The worker's first self-check falls in this time, so the signer is measured beside it.
  const worker = await startServer("worker", install.env);
  try {
    await sample("from an event to its checkpoint", (turn) => checkpointDelay(bench, turn));
  } finally {
    await worker.stop();
  }
}

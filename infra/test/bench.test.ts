import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { holdAgents } from "../bench/load/agents.ts";
import { holdLiveRuns } from "../bench/load/live-runs.ts";

// Nothing here judges a time. These show that the benchmarks still run.

const bench = (...args: string[]) =>
  promisify(execFile)(process.execPath, ["infra/task.js", "bench", ...args], { cwd: CHECKOUT });

test("a figure is printed as JSON beside its baseline, with the peer installed on demand", async () => {
  const [figure, ...others] = JSON.parse((await bench("policy", "--json")).stdout);
  expect(others).toEqual([]);
  expect(figure).toMatchObject({ name: expect.stringContaining("policy decision"), target: 0.25 });
  expect([figure.ratio, figure.met]).toEqual([figure.remit / figure.baseline, figure.ratio <= 0.25]);
  await expect(bench("polcy")).rejects.toMatchObject({
    stderr: expect.stringContaining("There is no benchmark polcy"),
  });
}, 300_000);

test("a small crowd of light runs, and of real agents, has no error and leaves no gap", async () => {
  const [errors, , gaps] = await holdLiveRuns({ runs: 24, organisations: 3, seconds: 5, joiningSeconds: 5 });
  expect([errors, gaps, ...(await holdAgents(2))]).toMatchObject([{ met: true }, { met: true }, { met: true }]);
}, 300_000);

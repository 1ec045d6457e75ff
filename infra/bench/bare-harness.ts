import { cpSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Launch } from "@remit/contracts";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { describeEnd } from "../../packages/sandbox/src/boxes/end.ts";
import { startBox } from "../../packages/sandbox/src/bubblewrap/box.ts";
import { harnessMounts } from "../../packages/sandbox/src/bubblewrap/harnesses.ts";
import { readOnly, systemMounts } from "../../packages/sandbox/src/bubblewrap/mounts.ts";
import { findBubblewrap, runnerMounts } from "../../packages/sandbox/src/bubblewrap/programs.ts";
import { giveToSandbox } from "../../packages/sandbox/src/bubblewrap/root.ts";
import { INSIDE, NODE_COMMAND } from "../../packages/sandbox/src/layout.ts";
import { post } from "./conversation.ts";
import type { Times } from "./timed-model.ts";

export const SAMPLE = join(CHECKOUT, "packages/testkit/sample");
const CODE = "/opt/bench";

export interface BareHarness extends AsyncDisposable {
  run(launch: Partial<Launch>): Promise<Times>;
}

/**
 * No harness is ever started outside a sandbox. So the baseline has one too, which is running before anything is timed,
 * with the files checked out and the model inside it.
 */
export async function startBareHarness(): Promise<BareHarness> {
  await using stack = new AsyncDisposableStack();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "remit-bare-")));
  stack.defer(() => rmSync(folder, { recursive: true, force: true }));
  const workspace = join(folder, "workspace");
  cpSync(SAMPLE, workspace, { recursive: true });
  giveToSandbox(workspace, ...readdirSync(workspace, { recursive: true }).map((name) => join(workspace, String(name))));

  const ready = Promise.withResolvers<void>();
  const box = startBox({
    bwrap: findBubblewrap(process.env.REMIT_BWRAP),
    folder,
    role: "probe",
    hide: [],
    mounts: [
      ...systemMounts(folder),
      ...runnerMounts(),
      ...harnessMounts({ harness: "claude-code" }),
      ...["package.json", "apps/runner", "infra/bench", "packages/testkit"].map((path) =>
        readOnly(join(CHECKOUT, path), join(CODE, path)),
      ),
      { kind: "write", source: workspace, target: INSIDE.workspace },
    ],
    limits: { memoryBytes: 2 * 1024 ** 3, processes: 512, tempBytes: 256 * 1024 ** 2 },
    workingDirectory: INSIDE.workspace,
    command: [...NODE_COMMAND, `${CODE}/infra/bench/programs/bare-harness.ts`, ".socket", INSIDE.harnesses],
    maxOutputBytes: 1024,
    onStderr: (chunk) => chunk.includes("ready") && ready.resolve(),
  });
  stack.defer(async () => {
    box.stop();
    await box.ended;
  });
  const failed = box.ended.then((end) => Promise.reject(new Error(`The bare harness ended: ${describeEnd(end)}`)));
  await Promise.race([ready.promise, failed]);

  const owned = stack.move();
  return {
    async run(launch) {
      const asked = post({ socketPath: join(workspace, ".socket") }, Buffer.from(JSON.stringify(launch)));
      return JSON.parse((await asked.catch(() => failed)).text) as Times;
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

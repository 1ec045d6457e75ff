import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { readLog } from "../log.ts";
import { isSandboxId, type RunningSandbox, SandboxError, type SandboxProvider, type SandboxSpec } from "../provider.ts";
import { startAgent } from "./agent.ts";
import { asSandboxError, checkBubblewrap } from "./check.ts";
import { createFolder, destroyFolder } from "./folder.ts";
import { checkOut, makeDiff } from "./git.ts";
import { type BubblewrapOptions, type Host, inspectHost } from "./host.ts";
import { collectOutput, createOutput } from "./output.ts";
import { releaseRecorded } from "./record.ts";
import { isSetupUnfinished, prepareSetup } from "./setup.ts";
import { writeSkills } from "./skills.ts";
import { setStage } from "./stage.ts";

export type { BubblewrapOptions };

export function createBubblewrapProvider(options: BubblewrapOptions): SandboxProvider {
  const root = resolve(options.root);
  const running = new Map<string, RunningSandbox>();

  function folderOf(id: string): string {
    if (isSandboxId(id)) return join(root, id);
    throw new SandboxError(
      `${JSON.stringify(id)} is not a sandbox id.`,
      "Use up to 80 lower-case letters, digits, dots or dashes.",
    );
  }

  async function start(spec: SandboxSpec): Promise<RunningSandbox> {
    const folder = folderOf(spec.id);
    // A size of 0 would mean no limit at all.
    if (!Object.values(spec.limits).every((limit) => Number.isSafeInteger(limit) && limit > 0)) {
      throw new SandboxError("A sandbox limit is not a positive whole number.", "Correct the worker's settings.");
    }
    const host = inspectHost(options);
    await createFolder(folder).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "EEXIST" ? new SandboxError(`Sandbox ${spec.id} exists.`, "Destroy it first.") : error;
    });
    try {
      if (spec.setup) await prepareSetup(folder);
      await checkOut(host, folder, spec.setup ? { ...spec, patch: undefined } : spec);
      await createOutput(folder);
      await writeSkills(folder, spec.skills ?? []);
      const sandbox = startAgent(setStage(options, host, folder, spec), spec);
      running.set(spec.id, sandbox);
      void sandbox.exited.then(() => running.delete(spec.id));
      return sandbox;
    } catch (error) {
      await destroyFolder(folder);
      throw error;
    }
  }

  return {
    name: "bubblewrap",
    check: () => checkBubblewrap(options),
    start: (spec) => start(spec).catch((error: unknown) => Promise.reject(asSandboxError(error, options))),
    async collect(id) {
      const folder = folderOf(id);
      // Nothing may change the workspace while it is read.
      await running.get(id)?.stop();
      await releaseRecorded(folder, "agent");
      const findHost = (): Host => inspectHost(options);
      const output = await collectOutput(findHost, folder);
      const diff = isSetupUnfinished(folder) ? { diff: null, diffProblem: null } : await makeDiff(findHost, folder);
      return { ...diff, log: await readLog(folder), ...(output && { output }) };
    },
    async destroy(id) {
      await running.get(id)?.stop();
      await destroyFolder(folderOf(id));
    },
    list: async () => (existsSync(root) ? (await readdir(root)).filter(isSandboxId) : []),
  };
}

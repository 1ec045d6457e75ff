import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { describeLimit, overLimit } from "../limits/breach.ts";
import { readLog } from "../log.ts";
import { isSandboxId, type RunningSandbox, SandboxError, type SandboxProvider, type SandboxSpec } from "../provider.ts";
import { stageOf, startAgent } from "./agent.ts";
import type { Engine, Place } from "./engine.ts";
import { createFolder, removeFolder } from "./folder.ts";
import { checkOut, makeDiff } from "./git.ts";
import { collectOutput } from "./output.ts";
import { isSetupUnfinished, prepareSetup } from "./setup.ts";
import { writeSkills } from "./skills.ts";

async function destroy(place: Place): Promise<void> {
  await place.clear();
  await removeFolder(place.folder);
}

function tooLarge({ limits }: SandboxSpec): RunningSandbox {
  const message = `The repository alone is over the sandbox's ${describeLimit("disk", limits)}.`;
  return { exited: Promise.resolve({ ...overLimit("disk", limits), message }), stop: async () => {} };
}

async function addAreas(place: Place, { skills = [] }: SandboxSpec): Promise<void> {
  await place.put("output");
  if (skills.length > 0) await place.put("skills", (folder) => writeSkills(folder, skills));
}

/** Both give null if the source does not fit. */
async function startAfterCheckout(place: Place, spec: SandboxSpec): Promise<RunningSandbox | null> {
  if (!(await checkOut(place, spec.setup ? { ...spec, patch: undefined } : spec))) return null;
  await addAreas(place, spec);
  return startAgent(place, spec);
}

async function startDuringCheckout(place: Place, spec: SandboxSpec): Promise<RunningSandbox | null> {
  await place.put("workspace");
  await addAreas(place, spec);
  const ready = Promise.withResolvers<void>();
  const sandbox = await startAgent(place, spec, ready.promise);
  let fits = false;
  try {
    fits = await checkOut(place, spec);
  } finally {
    if (fits) ready.resolve();
    else await sandbox.stop();
  }
  return fits ? sandbox : null;
}

/** `folders` holds the sandboxes' state on the worker, one folder for each id. */
export function createBoxProvider(folders: string, engine: Engine): SandboxProvider {
  const root = resolve(folders);
  const running = new Map<string, RunningSandbox>();

  function placeOf(id: string): Place {
    if (isSandboxId(id)) return engine.place(id, join(root, id));
    throw new SandboxError(
      `${JSON.stringify(id)} is not a sandbox id.`,
      "Use up to 80 lower-case letters, digits, dots or dashes.",
    );
  }

  async function start(spec: SandboxSpec): Promise<RunningSandbox> {
    const place = placeOf(spec.id);
    // A size of 0 would mean no limit at all.
    if (!Object.values(spec.limits).every((limit) => Number.isSafeInteger(limit) && limit > 0)) {
      throw new SandboxError("A sandbox limit is not a positive whole number.", "Correct the worker's settings.");
    }
    await createFolder(place.folder).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "EEXIST" ? new SandboxError(`Sandbox ${spec.id} exists.`, "Destroy it first.") : error;
    });
    try {
      await place.open?.(spec, stageOf(spec));
      if (spec.setup) await prepareSetup(place);
      const sandbox = await (place.startsEarly && !spec.setup ? startDuringCheckout : startAfterCheckout)(place, spec);
      if (!sandbox) return tooLarge(spec);
      running.set(spec.id, sandbox);
      void sandbox.exited.then(() => running.delete(spec.id));
      return sandbox;
    } catch (error) {
      // If the engine has gone, the folder stays, and a sweep comes back to it.
      await destroy(place).catch(() => {});
      throw error;
    }
  }

  return {
    name: engine.name,
    check: () => engine.check(),
    start: (spec) => start(spec).catch((error: unknown) => Promise.reject(engine.explain(error))),
    async collect(id) {
      const place = placeOf(id);
      // Nothing may change the workspace while it is read.
      await running.get(id)?.stop();
      await place.endRunner();
      const output = await collectOutput(place);
      const diff = isSetupUnfinished(place) ? { diff: null, diffProblem: null } : await makeDiff(place);
      return { ...diff, log: await readLog(place.folder), ...(output && { output }) };
    },
    async destroy(id) {
      await running.get(id)?.stop();
      await destroy(placeOf(id));
    },
    async list() {
      const ids = [...(existsSync(root) ? await readdir(root) : []), ...(await engine.list())];
      return [...new Set(ids)].filter(isSandboxId);
    },
  };
}

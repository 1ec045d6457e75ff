import { realpathSync } from "node:fs";
import { mkdir, opendir, readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import type { AreaMount, Box, BoxEnd, Place } from "../boxes/engine.ts";
import { removeFolder } from "../boxes/folder.ts";
import { ENVIRONMENT, INSIDE, runnerCommand } from "../layout.ts";
import type { BubblewrapOptions } from "../options.ts";
import { SandboxError } from "../provider.ts";
import { startBox } from "./box.ts";
import { compiledMounts, USE_COMPILED } from "./compiled.ts";
import { diagnose } from "./diagnose.ts";
import { harnessMounts } from "./harnesses.ts";
import { inspectHost, socketMount } from "./host.ts";
import { type Mount, systemMounts } from "./mounts.ts";
import { runnerMounts } from "./programs.ts";
import { releaseRecorded } from "./record.ts";
import { giveToSandbox } from "./root.ts";
import { toolchainsFor } from "./toolchains.ts";

/** The folder itself was a mount point, so the agent cannot have replaced it. It can have closed it. */
async function holdsAnything(folder: string): Promise<boolean> {
  try {
    const directory = await opendir(folder);
    return (await directory.read().finally(() => directory.close())) !== null;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

/** Each area is a folder within the sandbox's own. */
export function bubblewrapPlace(options: BubblewrapOptions, folder: string): Place {
  const mountOf = ({ area, kind, target }: AreaMount): Mount => ({
    kind,
    source: realpathSync(join(folder, area)),
    target,
  });

  return {
    folder,
    startsEarly: true,
    async put(area, fill) {
      const path = join(folder, area);
      await mkdir(path, { recursive: true });
      await fill?.(path);
      giveToSandbox(path, ...(await readdir(path, { recursive: true })).map((name) => join(path, name)));
    },
    take: (area, name, path) => rename(join(folder, area, name), path),
    drop: (area) => removeFolder(join(folder, area)),
    mayHoldAnything: (area) => holdsAnything(join(folder, area)),
    startChore({ areas, ...chore }): Box {
      const host = inspectHost(options);
      const box = startBox({
        ...host,
        ...chore,
        folder,
        mounts: [...systemMounts(folder), ...(chore.role === "output" ? runnerMounts() : []), ...areas.map(mountOf)],
        opensClosedFolders: chore.role === "meter",
        workingDirectory: "/tmp",
      });
      const withFault = (end: BoxEnd): BoxEnd =>
        end.code === 0 ? end : { ...end, fault: diagnose(end.stderrTail, host.bwrap) ?? undefined };
      return { stop: () => box.stop(), ended: box.ended.then(withFault) };
    },
    async setStage({ launch, image }, { areas, lastOnPath }) {
      if (image) throw new SandboxError("Bubblewrap runs no image.", "The operator must set REMIT_SANDBOX=docker.");
      const host = inspectHost(options);
      const toolchains = toolchainsFor(options.toolchains ?? [], [...options.hide, options.root]);
      const stage = {
        ...host,
        folder,
        role: "agent" as const,
        mounts: [
          ...systemMounts(folder),
          ...toolchains.mounts,
          ...runnerMounts(),
          ...compiledMounts(options),
          ...harnessMounts(launch, host.harnessDir),
          socketMount(options, host),
          ...areas.map(mountOf),
        ],
        environment: { PATH: [...toolchains.path, ENVIRONMENT.PATH, ...lastOnPath].join(":"), ...USE_COMPILED },
        workingDirectory: INSIDE.workspace,
        command: runnerCommand(INSIDE.socketDir),
      };
      return (run) => startBox({ ...stage, ...run });
    },
    endRunner: () => releaseRecorded(folder, "agent"),
    clear: () => releaseRecorded(folder),
  };
}

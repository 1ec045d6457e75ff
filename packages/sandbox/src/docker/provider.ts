import type Docker from "dockerode";
import { createBoxProvider } from "../boxes/provider.ts";
import type { DockerOptions } from "../options.ts";
import type { SandboxProvider } from "../provider.ts";
import { checkDocker } from "./check.ts";
import { asSandboxError, LABEL, openEngine } from "./client.ts";
import { ensureImage } from "./image.ts";
import { type Dock, dockerPlace } from "./place.ts";

export function createDockerProvider(options: DockerOptions): SandboxProvider {
  let opened: Docker | undefined;
  const building = new Map<string, Promise<void>>();
  const dock: Dock = {
    options,
    engine: async () => (opened ??= await openEngine(options)),
    image: async (plan) => ensureImage(await dock.engine(), { ...plan, baseImage: options.baseImage }, building),
  };

  /** A sandbox's containers all have a volume of its own, which is removed after them. */
  async function list(): Promise<string[]> {
    const { Volumes } = await (
      await dock.engine()
    ).listVolumes({ filters: { label: [`${LABEL.install}=${options.installId}`] } });
    return (Volumes ?? []).flatMap(({ Labels }) => Labels[LABEL.sandbox] ?? []);
  }

  return createBoxProvider(options.root, {
    name: "docker",
    check: () => checkDocker(dock),
    place: (id, folder) => dockerPlace(dock, id, folder),
    // With no engine, a run that never had a sandbox must still be able to end. One that had has its folder.
    list: () => list().catch(() => []),
    explain: asSandboxError,
  });
}

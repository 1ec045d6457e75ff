import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { unlessAborted } from "@remit/core/abort";
import type Docker from "dockerode";
import type { Area, AreaMount, Place } from "../boxes/engine.ts";
import { removeFolder } from "../boxes/folder.ts";
import { operatorFolder } from "../harnesses/find.ts";
import { AGENT_UID, ENVIRONMENT, INSIDE, runnerCommand } from "../layout.ts";
import { ARCHIVE } from "../workspace/leftovers.ts";
import type { DockerOptions } from "../options.ts";
import type { SandboxSpec } from "../provider.ts";
import { archiveOf, membersIn, saveOnlyFile } from "../boxes/archive.ts";
import { removeContainer, startContainer } from "./box.ts";
import { LABEL, unlessGone } from "./client.ts";
import { containerOptions, type ContainerPlan } from "./container.ts";
import type { ImagePlan, SandboxImage } from "./image.ts";

/** What all sandboxes of one worker share. */
export interface Dock {
  options: DockerOptions;
  engine(): Promise<Docker>;
  image(plan: Omit<ImagePlan, "baseImage">): Promise<SandboxImage>;
}

const NEVER_STARTED = { memoryBytes: 64 * 1024 ** 2, processes: 1, tempBytes: 4096 };

/** Each area is a volume, so the engine needs to see none of the worker's files. */
export function dockerPlace(dock: Dock, id: string, folder: string): Place {
  const { installId, runtime, socketDir, harnessDir } = dock.options;
  const labels = { [LABEL.install]: installId, [LABEL.sandbox]: id };
  const volumeOf = (area: Area): string => `remit-${installId}-${id}-${area}`;
  const filterBy = (...more: string[]): { filters: { label: string[] } } => ({
    filters: { label: [...Object.entries(labels).map((pair) => pair.join("=")), ...more] },
  });
  let [forChores, forAgent]: (Promise<SandboxImage> | undefined)[] = [];
  const ownImage = (): Promise<SandboxImage> => (forChores ??= dock.image({ harnesses: [] }));
  const agentsImage = ({ launch: { harness, custom }, image }: SandboxSpec): Promise<SandboxImage> =>
    (forAgent ??= dock.image({
      image,
      harnesses: harness === "custom" ? [] : [harness],
      customFolder: custom?.folder === undefined ? undefined : operatorFolder(custom.folder, harnessDir),
    }));

  const planOf = (role: string, areas: AreaMount[]): Pick<ContainerPlan, "labels" | "volumes" | "runtime"> => ({
    labels: { ...labels, [LABEL.role]: role },
    volumes: areas.map(({ area, ...mount }) => ({ ...mount, name: volumeOf(area), labels })),
    runtime,
  });

  async function chorePlan(
    role: string,
    areas: AreaMount[],
    command: string[],
  ): Promise<Omit<ContainerPlan, "limits">> {
    const { name } = await ownImage();
    return {
      ...planOf(role, areas),
      image: name,
      command,
      workingDirectory: "/tmp",
      opensClosedFolders: role === "meter",
    };
  }

  /** The engine copies to and from a volume only by way of a container, which need not run. */
  async function through(area: Area, copy: (container: Docker.Container) => Promise<unknown>): Promise<void> {
    const plan = await chorePlan("copy", [{ area, kind: "write", target: ARCHIVE }], ["false"]);
    const container = await (await dock.engine()).createContainer(containerOptions({ ...plan, limits: NEVER_STARTED }));
    await copy(container).finally(() => removeContainer(container));
  }

  async function removeContainers(...more: string[]): Promise<void> {
    const docker = await dock.engine();
    const found = await docker.listContainers({ all: true, ...filterBy(...more) });
    await Promise.all(found.map(({ Id }) => removeContainer(docker.getContainer(Id))));
  }

  async function removeVolume(name: string): Promise<void> {
    await (await dock.engine()).getVolume(name).remove().catch(unlessGone);
  }

  return {
    folder,
    async open(spec) {
      // A pull or a build can take minutes. It goes on for the next run, and this one need not wait to be stopped.
      await unlessAborted(
        ownImage().then(() => agentsImage(spec)),
        spec.stop,
      );
    },
    async put(area, fill) {
      // The first container that mounts a volume makes it.
      if (!fill) return;
      const staged = await mkdtemp(join(folder, "staged-"));
      await fill(staged);
      const members = await membersIn(staged, "");
      await through(area, (container) => container.putArchive(archiveOf(members, AGENT_UID), { path: ARCHIVE }));
      await removeFolder(staged);
    },
    take: (area, name, path) =>
      through(area, async (container) =>
        saveOnlyFile(await container.getArchive({ path: `${ARCHIVE}/${name}` }), path),
      ),
    drop: (area) => removeVolume(volumeOf(area)),
    async mayHoldAnything(area) {
      return (await (await dock.engine()).getVolume(volumeOf(area)).inspect().catch(unlessGone)) !== null;
    },
    startChore: ({ role, areas, command, ...run }) =>
      startContainer({ ...run, prepare: async () => [await dock.engine(), await chorePlan(role, areas, command)] }),
    async setStage(spec, { areas, lastOnPath }) {
      const [{ image }, { name, variables }] = [spec, await agentsImage(spec)];
      const path = [
        ...(image ? (variables.PATH?.split(":") ?? []) : []),
        ...ENVIRONMENT.PATH.split(":"),
        ...lastOnPath,
      ];
      const plan = {
        ...planOf("agent", areas),
        image: name,
        command: runnerCommand("-"),
        workingDirectory: INSIDE.workspace,
        // A toolchain's image says where its parts are in its variables.
        environment: {
          PATH: [...new Set(path)].join(":"),
          IMAGE_VARIABLES: image ? Object.keys(variables).join(" ") : "",
        },
      };
      return ({ input, ...run }) =>
        startContainer({
          ...run,
          bridge: { socketDir, launch: input },
          prepare: async () => [await dock.engine(), plan],
        });
    },
    endRunner: () => removeContainers(`${LABEL.role}=agent`),
    async clear() {
      await removeContainers();
      const { Volumes } = await (await dock.engine()).listVolumes(filterBy());
      await Promise.all((Volumes ?? []).map(({ Name }) => removeVolume(Name)));
    },
  };
}

import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type Docker from "dockerode";
import { obtainBuild } from "../harnesses/fetch.ts";
import { type Architecture, type BuiltInHarness, PINNED } from "../harnesses/pins.ts";
import { ACCOUNTS, INSIDE } from "../layout.ts";
import { ARCHIVE, SETUP_HOME } from "../workspace/leftovers.ts";
import { checkoutRoot } from "../paths.ts";
import { SandboxError } from "../provider.ts";
import { archiveOf, type Member, memberFor, membersIn } from "../boxes/archive.ts";
import { unlessGone } from "./client.ts";

export interface ImagePlan {
  /** Node comes from this one. */
  baseImage: string;
  /** What is built upon, if not that. */
  image?: string | undefined;
  harnesses: BuiltInHarness[];
  /** A custom harness's files on the worker. */
  customFolder?: string | undefined;
  /** By default it is named after all that goes into it. */
  tag?: string | undefined;
}

export interface SandboxImage {
  name: string;
  /** As the image that it is built upon sets them. */
  variables: Record<string, string>;
}

const PULL_MS = 60 * 60_000;
const ARCHITECTURES: Partial<Record<string, Architecture>> = { amd64: "x64", arm64: "arm64" };
/** A new volume takes its owner from the folder that it covers. */
const AREAS = [INSIDE.workspace, INSIDE.output, INSIDE.history, INSIDE.home, INSIDE.skills, SETUP_HOME, ARCHIVE];

/** A pull or a build answers 200 at once, and tells of its failure in a line of its progress. */
async function follow(progress: NodeJS.ReadableStream): Promise<void> {
  for await (const line of createInterface({ input: progress })) {
    const { error } = JSON.parse(line || "{}") as { error?: string };
    if (error) throw new Error(error);
  }
}

async function inspectOrPull(docker: Docker, name: string): Promise<Docker.ImageInspectInfo> {
  const present = await docker.getImage(name).inspect().catch(unlessGone);
  if (present) return present;
  try {
    await follow(await docker.pull(name, { abortSignal: AbortSignal.timeout(PULL_MS) }));
  } catch (error) {
    throw new SandboxError(
      `The image ${name} could not be pulled: ${(error as Error).message.trim()}.`,
      `The operator must run \`docker pull ${name}\`, since Remit holds no registry's password.`,
    );
  }
  return docker.getImage(name).inspect();
}

async function ownMembers({ harnesses, customFolder }: ImagePlan): Promise<Member[]> {
  const [runner, inside] = [join(checkoutRoot(), "apps/runner"), `remit${INSIDE.runner}`];
  const links = harnesses.flatMap((harness) => Object.entries(PINNED[harness].links));
  return [
    { name: "Dockerfile", text: await readFile(join(checkoutRoot(), "infra/docker/sandbox.Dockerfile"), "utf8") },
    // A tmpfs takes its mode from the folder that it covers.
    { name: "areas/tmp", mode: 0o1777 },
    ...AREAS.map((area) => ({ name: `areas${area}` })),
    ...Object.entries(ACCOUNTS).map(([name, text]) => ({ name: `remit/etc/${name}`, text })),
    await memberFor(join(runner, "package.json"), `${inside}/package.json`),
    ...(await membersIn(join(runner, "src"), `${inside}/src`)),
    ...(customFolder
      ? [{ name: `remit${INSIDE.custom}` }, ...(await membersIn(customFolder, `remit${INSIDE.custom}`))]
      : []),
    { name: "harnesses" },
    ...links.map(([name, link]) => ({ name: `harnesses/${name}`, link })),
  ];
}

/** The archive would leave their modes to the engine. */
function withFolders(members: Member[]): Member[] {
  const above = members.flatMap(({ name }) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index)));
  return [...[...new Set(above)].map((name) => ({ name })), ...members];
}

/** Makes the image if the engine does not have it. Nothing is run in the build, and it has no network. */
export async function ensureImage(
  docker: Docker,
  plan: ImagePlan,
  building: Map<string, Promise<void>> = new Map(),
): Promise<SandboxImage> {
  const { baseImage, image = baseImage } = plan;
  const [node, base] = [await inspectOrPull(docker, baseImage), await inspectOrPull(docker, image)];
  const architecture = ARCHITECTURES[base.Architecture];
  if (!architecture || base.Architecture !== node.Architecture) {
    const cause = `The image ${image} is for ${base.Architecture}, and ${baseImage} for ${node.Architecture}.`;
    throw new SandboxError(cause, "The operator must choose images that are both for amd64, or both for arm64.");
  }
  if (Object.keys(base.Config.Volumes ?? {}).length > 0) {
    const cause = `The image ${image} declares a volume, where a sandbox could write without limit.`;
    throw new SandboxError(cause, "The operator must choose an image that has none.");
  }

  const builds = plan.harnesses.map((harness) => PINNED[harness].builds[architecture][0]);
  const members = await ownMembers(plan);
  const name =
    plan.tag ?? `remit-sandbox:${hash("sha256", JSON.stringify([node.Id, base.Id, builds, members])).slice(0, 24)}`;

  async function build(): Promise<void> {
    if (!plan.tag && (await docker.getImage(name).inspect().catch(unlessGone))) return;
    await using stack = new AsyncDisposableStack();
    for (const wanted of builds) {
      const { folder, programs } = await obtainBuild(wanted, stack);
      for (const { file, name } of programs) {
        members.push({ ...(await memberFor(join(folder, file), `harnesses/${name}`)), executable: true });
      }
    }
    const options = { t: name, buildargs: { NODE: baseImage, BASE: image }, networkmode: "none", forcerm: true };
    await follow(await docker.buildImage(archiveOf(withFolders(members)), options));
  }
  if (!building.has(name))
    building.set(
      name,
      build().finally(() => building.delete(name)),
    );
  await building.get(name);

  const variables = (base.Config.Env ?? []).map((line) => [
    line.slice(0, line.indexOf("=")),
    line.slice(line.indexOf("=") + 1),
  ]);
  return { name, variables: Object.fromEntries(variables) as Record<string, string> };
}

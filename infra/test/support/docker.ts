import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Docker from "dockerode";
import { afterAll, expect } from "vitest";
import { watch } from "../../../apps/cli/test/support/command.ts";
import { eventually, startStack } from "../../../apps/web/test/support/stack.ts";
import { type Provided, startServers } from "../../../apps/worker/test/contract/provided.ts";
import { sandboxesLeft } from "../../../apps/worker/test/support/runs.ts";
import { ensureImage } from "../../../packages/sandbox/src/docker/image.ts";
import type { BuiltInHarness } from "../../../packages/sandbox/src/harnesses/pins.ts";
import { writeBaseImage } from "./base-image.ts";

export const BASE_IMAGE = "example.com/node:24";

/** A real engine with its own socket, data and network namespace, and Node's image. Call it at the top level. */
export async function startEngine(harnesses: BuiltInHarness[] = []) {
  if (process.getuid?.() !== 0) throw new Error("Only root can start a Docker engine.");
  const home = mkdtempSync(join(tmpdir(), "remit-docker-"));
  const socketPath = join(home, "docker.sock");
  writeFileSync(join(home, "daemon.json"), "{}");
  const options = [
    [`--host=unix://${socketPath}`, `--config-file=${home}/daemon.json`, `--pidfile=${home}/pid`],
    [`--data-root=${home}/data`, `--exec-root=${home}/run`],
    ["--bridge=none", "--iptables=false", "--ip-forward=false", "--ip-masq=false", "--userland-proxy=false"],
  ].flat();
  // Its own /run keeps it from finding the machine's containerd, and it ends with the tests however they end.
  const script = 'mount -t tmpfs run /run && exec dockerd "$@"';
  const apart = ["--net", "--mount", "--pid", "--mount-proc", "--kill-child", "/bin/sh", "-c", script, "sh"];
  const env = { PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
  const server = watch(spawn("setpriv", ["--pdeathsig", "KILL", "unshare", ...apart, ...options], { env }));
  afterAll(async () => {
    server.child.kill("SIGKILL");
    await server.done;
    await eventually(() => rmSync(home, { recursive: true, force: true }));
  });
  await server.printed(/API listen on/);
  const docker = new Docker({ socketPath });

  async function importImage(name: string, fill: (root: string) => void, changes: string[] = []) {
    const root = join(home, "image");
    mkdirSync(root);
    writeBaseImage(root);
    fill(root);
    const tar = spawn("tar", ["--create", "--directory", root, "."]);
    expect(await text(await docker.importImage(tar.stdout, { repo: name, changes }))).toContain("sha256:");
    rmSync(root, { recursive: true });
  }
  await importImage(BASE_IMAGE, () => {});
  // Or the first test would wait for them.
  for (const list of [[], ...harnesses.map((one) => [one])])
    await ensureImage(docker, { baseImage: BASE_IMAGE, harnesses: list });

  const settings = {
    REMIT_SANDBOX: "docker",
    DOCKER_HOST: `unix://${socketPath}`,
    REMIT_DOCKER_BASE_IMAGE: BASE_IMAGE,
  };
  return { docker, settings, importImage };
}

export type Engine = Awaited<ReturnType<typeof startEngine>>;

export async function withDocker({ docker, settings }: Engine, env: Record<string, string> = {}): Promise<Provided> {
  const stack = await startStack({ ...settings, ...env });
  const filters = { label: [`remit.install=${stack.platform.installId}`] };
  return {
    name: "docker",
    ...(await startServers(stack)),
    async read(org, id, name) {
      const { Mountpoint } = await docker
        .getVolume(`remit-${stack.platform.installId}-${org.tenant.orgId}.${id}-workspace`)
        .inspect();
      return readFile(join(Mountpoint, name), "utf8").catch(() => null);
    },
    left: async () => [
      ...sandboxesLeft(stack),
      ...(await docker.listContainers({ all: true, filters })).map(({ Id }) => Id),
      ...((await docker.listVolumes({ filters })).Volumes ?? []).map(({ Name }) => Name),
    ],
  };
}

import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Installer, linkTool, type Program } from "../../apps/cli/bootstrap/installers.js";
import { findProgram } from "../../apps/cli/bootstrap/path.js";
import { TOOLS } from "../../apps/cli/bootstrap/places.js";
import { requirePrograms } from "../../apps/cli/bootstrap/programs.js";
import { run } from "../../apps/cli/bootstrap/run.js";

const PROGRAMS = ["sbin/dockerd", "bin/containerd", "bin/containerd-shim-runc-v2", "sbin/runc"];

const ENGINE: Program = {
  name: "a Docker engine",
  isInstalled: () => findProgram("dockerd") !== undefined,
  otherwise: "put `dockerd`, `containerd` and `runc` on PATH",
};

/** Unpacked and not installed, since installing would start an engine for the whole machine. */
const unpacked: Installer = {
  source: "Debian's packages",
  offers: () => findProgram("apt-get") !== undefined,
  async install() {
    const cwd = join(TOOLS, "docker");
    rmSync(cwd, { recursive: true, force: true });
    mkdirSync(cwd, { recursive: true });
    await run("/bin/sh", ["-c", 'cd "$0"; apt-get update; exec apt-get download docker.io containerd runc', cwd]);
    for (const name of readdirSync(cwd)) await run("dpkg", ["--extract", join(cwd, name), cwd]);
    for (const program of PROGRAMS.toReversed()) linkTool(join(cwd, "usr", program));
  },
};

export const ensureDocker = (): Promise<void> => requirePrograms([ENGINE], [unpacked]);

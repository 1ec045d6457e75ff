import { accessSync, constants, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { findProgram } from "./path.js";
import { TOOLS, TOOLS_BIN } from "./places.js";
import { run } from "./run.js";

/**
 * @typedef {object} Program
 * @property {string} name
 * @property {() => boolean} isInstalled
 * @property {{ spec: string, programs: string[] }} [conda]
 * @property {string} [apt]
 * @property {string} [dnf]
 * @property {string} otherwise What a person can do instead, as the end of a sentence.
 *
 * @typedef {object} Installer
 * @property {string} source
 * @property {(program: Program) => boolean} offers
 * @property {(programs: Program[]) => Promise<unknown>} install
 */

/** Installers keep their caches in the home folder, which a service account may not have. */
export function installerEnvironment() {
  try {
    accessSync(homedir(), constants.W_OK);
    return process.env;
  } catch {
    mkdirSync(join(TOOLS, "home"), { recursive: true });
    return { ...process.env, HOME: join(TOOLS, "home") };
  }
}

/** @param {string} program */
export function linkTool(program, name = basename(program)) {
  mkdirSync(TOOLS_BIN, { recursive: true });
  rmSync(join(TOOLS_BIN, name), { force: true });
  symlinkSync(program, join(TOOLS_BIN, name));
}

const findConda = () => findProgram("micromamba", "mamba", "conda");

/** @type {Installer} */
export const conda = {
  source: "conda-forge",
  offers: (program) => Boolean(program.conda && findConda()),
  async install(programs) {
    const packages = programs.flatMap((program) => program.conda ?? []);
    const specs = packages.map(({ spec }) => spec);
    const prefix = join(TOOLS, specs.map((spec) => spec.replace(/[<=>].*/, "")).join("+"));
    rmSync(prefix, { recursive: true, force: true });
    const options = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
    await run(String(findConda()), ["create", ...options, ...specs], { env: installerEnvironment() });
    // Only links are put on PATH: they appear once the install is whole, and shadow nothing else of the system.
    for (const name of packages.flatMap((one) => one.programs)) linkTool(join(prefix, "bin", name));
  },
};

/** @param {Program} program */
function systemPackage(program) {
  if (findProgram("apt-get")) return program.apt;
  return findProgram("dnf") ? program.dnf : undefined;
}

/**
 * The system's command that installs these programs, or null if it has none of them.
 * @param {Program[]} programs
 */
export function systemCommand(programs) {
  const packages = programs.flatMap((program) => systemPackage(program) ?? []);
  if (packages.length === 0) return null;
  return findProgram("apt-get")
    ? { program: "apt-get", args: ["install", "--yes", "--no-install-recommends", ...packages] }
    : { program: "dnf", args: ["install", "--assumeyes", ...packages] };
}

/** @type {Installer} */
export const system = {
  source: "the system's packages",
  offers: (program) => process.getuid?.() === 0 && Boolean(systemPackage(program)),
  async install(programs) {
    const command = systemCommand(programs);
    if (!command) return;
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    // One unreachable source fails the update, though the packages may well come from another.
    const update = command.program === "apt-get" ? "apt-get update; " : "";
    await run("/bin/sh", ["-c", `${update}exec "$0" "$@"`, command.program, ...command.args], { env });
  },
};

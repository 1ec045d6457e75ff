import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { INSIDE } from "../layout.ts";
import { isWithin } from "../paths.ts";
import { SandboxError } from "../provider.ts";
import { isSystemPath, type Mount, readOnly } from "./mounts.ts";

/** A toolchain may neither hold these nor lie in them. */
const TAKEN = [...Object.values(INSIDE), "/opt/remit", "/tmp/.remit", "/proc", "/dev", "/sys", "/etc", "/run"];

function faultOf(folder: string, hide: string[]): string | null {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return "is not a folder";
  const real = realpathSync(folder);
  const overlap = (one: string, other: string): boolean => isWithin(one, other) || isWithin(other, one);
  const taken = TAKEN.find((path) => overlap(folder, path) || overlap(real, path));
  if (taken) return `overlaps ${taken}, which a sandbox has of its own`;
  return hide.some((path) => existsSync(path) && isWithin(real, realpathSync(path))) ? "is among Remit's data" : null;
}

/** Each is where the host has it, since many toolchains work nowhere else. `hide` is what none may lie in. */
export function toolchainsFor(folders: readonly string[], hide: string[]): { mounts: Mount[]; path: string[] } {
  for (const folder of folders) {
    const fault = faultOf(folder, hide);
    if (fault)
      throw new SandboxError(`The toolchain ${folder} ${fault}.`, "The operator must correct REMIT_TOOLCHAINS.");
  }
  return {
    mounts: folders.filter((folder) => !isSystemPath(folder)).map((folder) => readOnly(folder, folder)),
    path: folders.map((folder) => (existsSync(join(folder, "bin")) ? join(folder, "bin") : folder)),
  };
}

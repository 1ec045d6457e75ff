import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Program } from "../../apps/cli/bootstrap/installers.js";
import { findProgram } from "../../apps/cli/bootstrap/path.js";

export const SSH_KEYGEN: Program = {
  name: "OpenSSH",
  isInstalled: () => findProgram("ssh-keygen") !== undefined,
  conda: { spec: "openssh", programs: ["ssh-keygen"] },
  apt: "openssh-client",
  dnf: "openssh",
  otherwise: "put `ssh-keygen` on PATH",
};

/** Writes SHA256SUMS as `sha256sum` does, and returns its path. */
export function writeChecksums(folder: string, names: string[]): string {
  const file = join(folder, "SHA256SUMS");
  writeFileSync(file, names.map((name) => `${hash("sha256", readFileSync(join(folder, name)))}  ${name}\n`).join(""));
  return file;
}

/** Writes FILE.sig. It keeps the terminal, on which a passphrase may be asked for. */
export function sign(file: string, key: string): void {
  try {
    execFileSync("ssh-keygen", ["-q", "-Y", "sign", "-n", "remit-release", "-f", key, file], { stdio: "inherit" });
  } catch {
    throw new Error(`ssh-keygen could not sign with ${key}, so no release was written. Its reason is above.`);
  }
}

import { createHash } from "node:crypto";
import { createReadStream, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { HarnessFolder } from "@remit/contracts";
import { checkoutRoot } from "../paths.ts";
import { SandboxError } from "../provider.ts";
import { type Build, type BuiltInHarness, PINNED } from "./pins.ts";

export interface FoundBuild extends Build {
  folder: string;
}

export function installedBuild(build: Build): FoundBuild | undefined {
  const { resolve } = createRequire(join(checkoutRoot(), "apps/runner/package.json"));
  try {
    return { ...build, folder: dirname(resolve(`${build.name}/package.json`)) };
  } catch {
    return undefined;
  }
}

/** The build that npm installed for this machine. */
export function hostBuild(harness: BuiltInHarness): FoundBuild {
  const { title, builds } = PINNED[harness];
  const wanted = builds[process.arch === "arm64" ? "arm64" : "x64"];
  const found = wanted.map(installedBuild).find(Boolean);
  if (found) return found;
  throw new SandboxError(
    `${title} (${wanted[0].name}) is not installed.`,
    "Install Remit again, or run `npm ci` in a clone, with `--include=optional`.",
  );
}

/** The paths of its programs that are missing, or are not the pinned ones. It only reads. */
export async function alteredPrograms({ folder, programs }: FoundBuild): Promise<string[]> {
  const altered: string[] = [];
  for (const { file, sha256 } of programs) {
    const [path, hash] = [join(folder, file), createHash("sha256")];
    const found = await pipeline(createReadStream(path), hash).then(
      () => hash.digest("hex"),
      () => null,
    );
    if (found !== sha256) altered.push(path);
  }
  return altered;
}

/** The operator's folder that a custom harness names. */
export function operatorFolder(name: string, harnessDir: string | undefined): string {
  const path = harnessDir && HarnessFolder.safeParse(name).success ? join(harnessDir, name) : undefined;
  if (path && statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new SandboxError(
    `The worker has no harness folder named ${name}.`,
    "Correct the agent's `custom.folder`, or ask the operator to put that folder in REMIT_HARNESS_DIR.",
  );
}

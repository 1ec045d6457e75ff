import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";

export interface Locked {
  /** Only where it differs from the folder's. */
  name?: string;
  version: string;
  integrity?: string;
  license?: string;
  link?: true;
  dev?: true;
  devOptional?: true;
  optional?: true;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

/** By folder, as npm's lock has them. The root's folder is the empty string. */
export type Lock = Record<string, Locked>;

export interface Shipped extends Locked {
  name: string;
  folder: string;
  /** npm installs it beside the package. All the others are built into it. */
  installed: boolean;
}

export function readLock(): Lock {
  return JSON.parse(readFileSync(join(CHECKOUT, "package-lock.json"), "utf8")).packages;
}

/** All that the package may hold or have installed: what production depends on, but for optional native code. */
export function inventory(lock: Lock): Shipped[] {
  const harnesses = Object.keys(lock[""]?.optionalDependencies ?? {}).map((name) => `node_modules/${name}`);
  return Object.entries(lock).flatMap(([folder, locked]) => {
    const installed = harnesses.includes(folder);
    const isLeftOut = locked.link || locked.dev || locked.devOptional || (locked.optional && !installed);
    if (isLeftOut || !folder.includes("node_modules/")) return [];
    return { name: folder.replace(/.*node_modules\//, ""), ...locked, folder, installed };
  });
}

/** The folder of the package that a file belongs to, or undefined for a file of Remit's. */
export function packageOf(file: string): string | undefined {
  return /^(.*\/)?node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

/** Keeps the bill of materials true. The files are relative to the checkout. */
export function requireListed(files: string[], shipped: Shipped[]): void {
  const listed = new Set(shipped.map(({ folder }) => folder));
  const strays = [...new Set(files.flatMap((file) => packageOf(file) ?? []))].filter((folder) => !listed.has(folder));
  if (strays.length === 0) return;
  throw new Error(
    `The package would hold ${strays.join(", ")}, which the lock does not list as needed in production. ` +
      "Make it a dependency of the workspace that imports it.",
  );
}

import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { SandboxCheck, SandboxError } from "../provider.ts";

/** The underscore keeps a probe from being listed as a sandbox, and so from being swept while in use. */
export const PROBE_PREFIX = "_check-";

/** The names of the folders that workers left when they died during their check. */
export async function oldProbes(root: string, ageMs: number): Promise<string[]> {
  const old: string[] = [];
  for (const name of await readdir(root).catch(() => [])) {
    const found = name.startsWith(PROBE_PREFIX) ? await stat(join(root, name)).catch(() => null) : null;
    if (found && Date.now() - found.mtimeMs > ageMs) old.push(name);
  }
  return old;
}

/** `probe` gives its warnings, or throws. */
export async function checkBy(
  probe: () => Promise<string[]>,
  explain: (error: unknown) => SandboxError,
): Promise<SandboxCheck> {
  try {
    return { ok: true, warnings: await probe() };
  } catch (error) {
    const { cause, fix } = explain(error);
    return { ok: false, cause, fix };
  }
}

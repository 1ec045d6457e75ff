import { chmod, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { SkillFile } from "@remit/contracts";
import { isWithin } from "../paths.ts";
import { SandboxError } from "../provider.ts";

export async function writeSkills(root: string, files: readonly SkillFile[]): Promise<void> {
  for (const { path, content, executable } of files) {
    const target = join(root, path);
    if (!isWithin(target, root))
      throw new SandboxError("A skill's file lies outside its folder.", "Correct the skill.");
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, content);
    // Whatever the worker's umask is.
    await chmod(target, executable ? 0o755 : 0o644);
    for (let above = dirname(target); isWithin(above, root); above = dirname(above)) await chmod(above, 0o755);
  }
}

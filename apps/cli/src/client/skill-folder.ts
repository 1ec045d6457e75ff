import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { SkillFiles } from "@remit/contracts";
import { MAX_SKILL_CHARACTERS, MAX_SKILL_FILES } from "@remit/core";
import { cannotRead } from "./files.ts";

/** What editors and tools leave in a folder. */
const CLUTTER = /^\.|~$|^(node_modules|__pycache__|__MACOSX|Thumbs\.db|[Dd]esktop\.ini)$/;

/** People keep skills side by side in one folder, and some systems let SKILL.md be spelt in any case. */
async function whyNoSkill(root: string): Promise<string> {
  const names = (await readdir(root)).sort();
  const misspelt = names.find((name) => name !== "SKILL.md" && name.toLowerCase() === "skill.md");
  if (misspelt) return `Rename ${misspelt} to that.`;
  const inner = names.find((name) => existsSync(join(root, name, "SKILL.md")));
  return inner
    ? `Publish each skill in it by itself, such as ${join(root, inner)}.`
    : "Add one that opens with the skill's name and description.";
}

/** A skill's text files. A link is refused, since it could publish a file from anywhere on this machine. */
export async function readSkillFolder(given: string): Promise<SkillFiles> {
  const stats = await stat(given).catch((error: unknown) => Promise.reject(cannotRead(given, error)));
  if (!stats.isDirectory() && basename(given) !== "SKILL.md")
    throw new Error(`${given} is not a skill's folder, or the SKILL.md in one.`);
  const root = stats.isDirectory() ? given : dirname(given);
  const files = new Map([["SKILL.md", ""]]);
  if (!(await readdir(root)).includes("SKILL.md"))
    throw new Error(`${root} has no SKILL.md. ${await whyNoSkill(root)}`);
  const folders = [""];
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const [name, path] = [folder + entry.name, join(root, folder, entry.name)];
      if (CLUTTER.test(entry.name)) continue;
      if (entry.isDirectory()) folders.push(`${name}/`);
      else if (!entry.isFile()) throw new Error(`${path} is a link or a device. Put a copy of the file in its place.`);
      else if ((await stat(path)).size > 4 * MAX_SKILL_CHARACTERS)
        throw new Error(`${path} is too large. A skill holds ${MAX_SKILL_CHARACTERS} characters.`);
      else files.set(name, await textOf(path));
      if (files.size > MAX_SKILL_FILES)
        throw new Error(`${root} has more than the ${MAX_SKILL_FILES} files that a skill may hold.`);
    }
  }
  return Object.fromEntries(files);
}

/** With the line ends that a script needs in a sandbox. */
async function textOf(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => Promise.reject(cannotRead(path, error)));
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new Error(
      `${path} is not text in UTF-8, and a skill holds nothing else. Convert it, or move it out of the folder.`,
    );
  }
  return new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
}

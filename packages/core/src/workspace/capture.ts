import type { ConfigEffect, ConfigEntry, ConfigFile } from "@remit/contracts";
import { hashJson } from "../ledger/hash.ts";
import { captureCommands, type Commands } from "./commands.ts";
import { Files } from "./files.ts";
import { captureHelpers, type Helpers } from "./helpers.ts";
import { captureInstructions, type Instructions } from "./instructions.ts";
import type { Tree } from "./tree.ts";

/** A repository's own agent configuration at one commit. */
export interface Capture extends Commands, Helpers {
  /** It names the content: any other byte, path or mode gives another. */
  digest: string;
  files: ConfigFile[];
  instructions: Instructions[];
}

function entryOf({ path, kind, sha256, size, executable }: ConfigEntry): ConfigEntry {
  return { path, kind, sha256, size, executable };
}

/** Reads, and executes nothing. Null if there is no configuration. Throws ConfigTooLarge. */
export async function captureConfig(tree: Tree): Promise<Capture | null> {
  const captured = new Files(tree);
  const helpers = await captureHelpers(captured);
  const commands = await captureCommands(captured);
  const instructions = await captureInstructions(tree, captured);
  if (captured.all.size === 0) return null;

  const files = [...captured.all.values()]
    .map((file) => ({ ...entryOf(file), text: file.text }))
    .toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const read = instructions.map(({ file: { path }, imports }): ConfigEffect => {
    const detail = imports.length > 0 ? `Imports ${imports.map((file) => file.path).join(", ")}` : "";
    return { kind: "instructions", path, harness: null, name: path, detail };
  });
  const effects = [...commands.effects, ...helpers.effects, ...read];
  return { ...helpers, ...commands, effects, instructions, files, digest: hashJson(files.map(entryOf)) };
}

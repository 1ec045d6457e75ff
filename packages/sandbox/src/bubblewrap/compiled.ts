import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { INSIDE, NODE_COMMAND } from "../layout.ts";
import type { BubblewrapOptions } from "../options.ts";
import { type Mount, readOnly } from "./mounts.ts";
import { giveToSandbox } from "./root.ts";

// Stripping the runner's types takes longer than the rest of its start, so Node's compile cache keeps the result. Only
// the worker's probe, which holds nothing of a tenant's, may write it. Node checks each entry against its source.

const TARGET = "/opt/remit/compiled";
const LOADED_LATER = ["claude-code", "codex", "custom"].map((name) => `${INSIDE.runner}/src/harnesses/${name}.ts`);

export const USE_COMPILED = { NODE_COMPILE_CACHE: TARGET };

/** For a shell. With no launch to read, the runner loads and exits. */
export const COMPILE = [
  ...NODE_COMMAND,
  ...LOADED_LATER.map((file) => `--import=${file}`),
  `${INSIDE.runner}/src/main.ts < /dev/null || true`,
].join(" ");

export function compiledMounts({ compiledDir }: BubblewrapOptions): Mount[] {
  return compiledDir && existsSync(compiledDir) ? [readOnly(compiledDir, TARGET)] : [];
}

export function compilingMounts({ compiledDir }: BubblewrapOptions): Mount[] {
  if (!compiledDir) return [];
  mkdirSync(compiledDir, { recursive: true });
  giveToSandbox(compiledDir);
  return [{ kind: "write", source: realpathSync(compiledDir), target: TARGET }];
}

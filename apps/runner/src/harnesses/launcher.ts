import type { Writable } from "node:stream";
import type { HarnessOutcome, Launch } from "@remit/contracts";

export interface LauncherContext {
  /** The folder that holds the harnesses' binaries, and their read-only `home`. */
  programs: string;
  /** The relay, which stands in for the model provider. */
  modelUrl: string;
  log: Writable;
}

/** Runs one harness in the current folder until its task ends. */
export type Launcher = (launch: Launch, context: LauncherContext) => Promise<HarnessOutcome>;

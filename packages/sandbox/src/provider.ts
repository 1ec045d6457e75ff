import type { HarnessOutcome, Launch, SandboxCredential, SetupStep, SkillFile } from "@remit/contracts";
import type { SandboxSource } from "./source.ts";

export interface SandboxLimits {
  /** Includes what is stored in /tmp. */
  memoryBytes: number;
  /** Threads count too. */
  processes: number;
  tempBytes: number;
  /** The workspace, the output folder and a setup's home together. */
  diskBytes: number;
  /** What setup and the harness print. */
  outputBytes: number;
  /** Bubblewrap does not hold this one. */
  cpus: number;
}

export type SetupEnd =
  | { ok: false; message: string }
  | {
      ok: true;
      fromCache: boolean;
      /** Why no archive was written, though one was asked for. */
      notSaved: string | null;
      /** The first of the paths that it left and the diff leaves out, and of the tracked files that were put back. */
      leftOut: string[];
      restored: string[];
    };

/** Commands to run before the harness, with the launch's token. All that they start has ended before `onEnd`. */
export interface SandboxSetup {
  commands: string[];
  /** For all of them together. */
  timeoutMs: number;
  /** An archive that an earlier setup saved. If it unpacks, no command is run. */
  restore?: string | undefined;
  /** Where to put an archive of what the commands leave. */
  save?: { path: string; maxBytes: number };
  onStep(step: SetupStep): Promise<void>;
  /** Gives the harness's token, or null if it is not to start. */
  onEnd(end: SetupEnd): Promise<string | null>;
  /** What people are told of a fault that is not the commands' own. */
  explain(error: unknown): string;
}

export interface SandboxSpec {
  /** Up to 80 lower-case letters, digits, dots or dashes. */
  id: string;
  source: SandboxSource;
  /** A file with an earlier run's diff against that commit, which the workspace starts with. It is not trusted. */
  patch?: string | undefined;
  readOnlyWorkspace: boolean;
  setup?: SandboxSetup | undefined;
  /** The sandbox sees them in its skills folder, and cannot change them. */
  skills?: SkillFile[] | undefined;
  /** The reference of an image from the operator's list, in place of Remit's own. */
  image?: string | undefined;
  /** Called only by a provider whose sandboxes reach the gateway over a network. */
  certify?: () => Promise<SandboxCredential>;
  /** Ends a start that is waiting for a machine or an image. */
  stop?: AbortSignal;
  launch: Launch;
  limits: SandboxLimits;
}

export interface SandboxExit extends HarnessOutcome {
  cause:
    | "finished"
    | "setup_failed"
    | "harness_failed"
    | `${"memory" | "process" | "disk" | "output"}_limit`
    | "stopped";
}

export interface RunningSandbox {
  /** Never rejects. Once it settles, no process of the sandbox is left. */
  exited: Promise<SandboxExit>;
  stop(): Promise<void>;
}

export type SandboxCheck = { ok: true; warnings: string[] } | { ok: false; cause: string; fix: string };

/** The regular files of the output folder, by their paths within it. */
export interface SandboxOutput {
  files: { path: string; content: Buffer }[];
  /** What was left out, and why. */
  problem: string | null;
}

/** What a sandbox leaves. None of it is redacted. */
export interface SandboxArtifacts {
  /** Against the starting commit, and empty when nothing changed. */
  diff: Buffer | null;
  /** Why there is no diff, or what it leaves out. */
  diffProblem: string | null;
  log: string;
  /** Left out if the folder is empty. */
  output?: SandboxOutput;
}

export interface SandboxProvider {
  name: string;
  /** Makes a real sandbox to find out. */
  check(): Promise<SandboxCheck>;
  /** Throws SandboxError, and then leaves nothing behind. */
  start(spec: SandboxSpec): Promise<RunningSandbox>;
  /** Works from any process, also after the one that started the sandbox has died. */
  collect(id: string): Promise<SandboxArtifacts>;
  /** Idempotent. */
  destroy(id: string): Promise<void>;
  list(): Promise<string[]>;
}

export class SandboxError extends Error {
  override readonly name = "SandboxError";
  override readonly cause: string;
  readonly fix: string;

  constructor(cause: string, fix: string) {
    super(`${cause} ${fix}`);
    this.cause = cause;
    this.fix = fix;
  }
}

export function isSandboxId(id: string): boolean {
  return /^(?!\.+$)[a-z0-9.-]{1,80}$/.test(id);
}

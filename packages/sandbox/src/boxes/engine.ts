import type { SandboxCheck, SandboxError, SandboxLimits, SandboxSpec } from "../provider.ts";

// On one machine, a sandbox is some storage and a series of boxes over it: the checkout, each setup command, the agent,
// the diff. An engine knows only how to keep the storage and how to run one box.

/** A folder that outlasts the boxes which see it. */
export type Area = "workspace" | "history" | "output" | "home" | "skills" | "archive";

export interface AreaMount {
  area: Area;
  kind: "read" | "write";
  target: string;
}

export type BoxLimits = Pick<SandboxLimits, "memoryBytes" | "processes" | "tempBytes"> &
  Partial<Pick<SandboxLimits, "diskBytes" | "cpus">>;

export interface BoxRun {
  limits: BoxLimits;
  maxOutputBytes: number;
  timeoutMs?: number;
  onStderr?: (chunk: Buffer) => void;
}

/** One of Remit's own commands. It reaches no gateway. */
export interface Chore extends BoxRun {
  /** `output` has Node and the runner. `meter` may look into folders that their owner has closed. */
  role: "git" | "output" | "meter";
  areas: AreaMount[];
  command: string[];
}

/** The runner, which takes its launch as `input` and reports on what counts as its standard output. */
export interface RunnerRun extends BoxRun {
  input: object;
  /** Only for a place that `startsEarly`. The input is held back until then. */
  after?: Promise<unknown> | undefined;
}

export interface BoxEnd {
  /** Why the worker ended the box; null when it ended by itself. */
  killed: "memory" | "processes" | "disk" | "output" | "time" | "stopped" | null;
  code: number | null;
  signal: string | null;
  stdout: Buffer;
  stderrTail: string;
  /** Set if the box could not be made at all. */
  fault?: SandboxError | undefined;
}

export interface Box {
  /** Never rejects. Once it settles, no process of the box is left. */
  ended: Promise<BoxEnd>;
  stop(): void;
}

/** What setup's commands and the agent see, so that each finds the same. */
export interface Stage {
  areas: AreaMount[];
  /** Folders that come last on the PATH. */
  lastOnPath: string[];
}

/** One sandbox, as any process can reach it. */
export interface Place {
  /** On the worker. It holds the log, and how far the sandbox has come. */
  folder: string;
  /** Whether the runner's box can load while the workspace is still being checked out. */
  startsEarly?: boolean;
  /** Comes first. It is for an engine that must prepare for all of a sandbox's boxes before it runs one. */
  open?(spec: SandboxSpec, stage: Stage): Promise<void>;
  /** Makes the area if it is missing, and adds what `fill` writes into the folder that it is given. */
  put(area: Area, fill?: (folder: string) => Promise<unknown>): Promise<void>;
  /** Moves a file that a chore made to the worker. */
  take(area: Area, name: string, path: string): Promise<void>;
  drop(area: Area): Promise<void>;
  /** False only if the area is known to be empty. */
  mayHoldAnything(area: Area): Promise<boolean>;
  startChore(chore: Chore): Box;
  /** Throws if the worker cannot give what the run needs. */
  setStage(spec: SandboxSpec, stage: Stage): Promise<(run: RunnerRun) => Box>;
  /** Whoever started it. */
  endRunner(): Promise<void>;
  /** Ends every box, and removes all but the folder. */
  clear(): Promise<void>;
}

export interface Engine {
  name: string;
  check(): Promise<SandboxCheck>;
  place(id: string, folder: string): Place;
  /** The sandboxes that it holds something of, whether or not they have a folder. */
  list(): Promise<string[]>;
  explain(error: unknown): SandboxError;
}

/** The kernel allows a few more processes than the limit, so that the worker can see a box go over it. */
export const SPARE_PROCESSES = 16;

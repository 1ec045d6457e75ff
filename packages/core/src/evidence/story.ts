import type {
  PublicationOutcome,
  PublishInput,
  PullRequest,
  Run,
  RunPayload,
  RunSpec,
  Unreplayable,
} from "@remit/contracts";

/** A tool call and what became of it. */
export interface CallStory {
  seq: number;
  /** Its place among all of the run's calls, from 1. */
  number: number;
  at: string;
  decision: RunPayload<"tool.decision">;
  /** Null if its verdict was derived again. */
  unreplayable: Unreplayable | null;
  votes: { by: string; at: string; approve: boolean; note: string | null; voided: boolean }[];
  /** Null if nobody was asked, or nobody has answered yet. */
  outcome: RunPayload<"approval.decided">["outcome"] | null;
  /** Who approved the earlier calls whose grants let this one through. */
  grantedBy: string[];
  /** Whether the harness was given it. */
  released: boolean;
  /** The sandbox's own word. Null if it reported nothing. */
  failed: boolean | null;
}

export interface ChangedFile {
  path: string;
  how: "added" | "changed" | "renamed" | "deleted";
  renamedFrom: string | null;
  /** Numbers of lines. */
  added: number;
  removed: number;
}

export interface Changes {
  files: ChangedFile[];
  filesLeftOut: number;
}

export interface ArtifactStory {
  artifact: RunPayload<"artifact.stored">;
  /** Who released it from quarantine. */
  releasedBy: string | null;
  /** For a diff whose bytes were checked, unless it is too large or cannot be read. */
  changes?: Changes | null;
}

/** A request to publish the run's diff, and what became of it. */
export interface PublicationStory {
  at: string;
  by: string;
  input: PublishInput;
  verdict: RunPayload<"tool.decision">["verdict"];
  reason: string;
  votes: CallStory["votes"];
  /** The commit that was pushed. */
  commit: string | null;
  end: { status: PublicationOutcome; pull_request: PullRequest | null; problem: string | null } | null;
}

/** A run's setup, and the connections that its sandbox asked for. Those that were decided alike are counted together. */
export interface ReachStory {
  /** How it ended. */
  setup: string | null;
  hosts: (Pick<RunPayload<"host.decision">, "phase" | "verdict"> & {
    endpoint: string;
    registry: string | null;
    times: number;
  })[];
  /** Connections to more hosts than a story keeps. */
  leftOut: number;
}

/** What a run's evidence says, with today's names for people. */
export interface RunStory {
  spec: RunSpec;
  repository: string;
  /** Null once the run has been erased, as is all that its payloads held. */
  task: string | null;
  startedBy: string;
  startedAt: string;
  commit: string | null;
  /** Left out if its repository had no agent configuration. */
  workspace?: RunPayload<"workspace.captured">;
  /** Left out unless it became tainted after its start. */
  tainted?: RunPayload<"run.tainted">;
  finishedAt: string | null;
  finish: RunPayload<"run.finished"> | null;
  erasure: { at: string; by: string; cause: NonNullable<Run["erased"]>["cause"]; reason: string | null } | null;
  calls: CallStory[];
  /** Calls past the number that a story keeps. */
  callsLeftOut: number;
  artifacts: ArtifactStory[];
  publications: PublicationStory[];
  /** Left out if it had no setup and asked for no connection. */
  reach?: ReachStory;
}

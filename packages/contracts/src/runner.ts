import type { Harness } from "./harness.ts";
import type { LocalServer } from "./mcp.ts";
import type { RunSpec } from "./run-spec.ts";

/** What the runner is told when its sandbox starts. The run token is the only secret in it. */
export interface Launch {
  harness: Harness;
  custom?: RunSpec["custom"];
  /** The wire format of the run's connection. */
  dialect: RunSpec["model"]["dialect"];
  run_token: string;
  model: string;
  task: string;
  instructions: string | null;
  /** The exact tools that the harness may advertise. */
  tools: string[];
  /** The MCP servers to start in the sandbox. */
  mcp_servers?: LocalServer[] | undefined;
  /** Sized from the budget; null leaves the harness's own limit. */
  max_output_tokens: number | null;
  /** Always below `max_output_tokens`; 0 turns thinking off, and null leaves the harness's own. */
  thinking_tokens: number | null;
}

/** The runner's report on how the harness ended. It is the sandbox's own word. */
export interface HarnessOutcome {
  ok: boolean;
  /** The agent's closing message, or the cause of the failure. */
  message: string;
}

/** How much of the output folder is kept. `entries` counts folders and what is left out too. */
export interface OutputLimits {
  files: number;
  bytes: number;
  entries: number;
  path_bytes: number;
}

/** What the output folder held, by paths within it. */
export interface OutputReport {
  files: { path: string; base64: string }[];
  left_out: { path: string; why: string }[];
}

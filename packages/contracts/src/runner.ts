import type { Harness } from "./harness.ts";
import type { LocalServer } from "./mcp.ts";
import type { RunSpec } from "./run-spec.ts";

/** How programs in a sandbox reach the gateway's proxy. None of it is a credential. */
export interface SandboxNetwork {
  registries: { ecosystem: "npm" | "pypi"; url: string; scopes: string[] }[];
  /** As PEM: the authorities to trust besides the public ones. */
  authorities: string[];
  /** With this the relay answers for the registries' hosts. Nothing outside this sandbox trusts it. */
  certificate?: { key: string; cert: string } | undefined;
  /** The run names a loopback host, so a port that nothing in the sandbox listens on is asked of the gateway. */
  loopback: boolean;
}

/** What the runner is told when it is to run one of an agent's setup commands. Its token opens no model. */
export interface SetupLaunch extends Pick<Launch, "run_token" | "network"> {
  setup_command: string;
}

/** The workspace's files that a command was approved with. It starts only while they are as they were. */
export interface Pins {
  /** Files and folders. */
  paths: string[];
  /** SHA-256 over a line for each file, of its path, a NUL and its own SHA-256, with the lines sorted. */
  digest: string;
  /** Scripts that it names and the commit lacks. Setup may build them, and the agent may not. */
  absent?: string[];
}

export interface RepositoryHook {
  event: string;
  matcher?: string;
  command: string;
  /** In seconds. */
  timeout?: number;
  pins: Pins;
}

export interface RepositoryServer {
  name: string;
  command: string[];
  pins: Pins;
}

export interface SubAgent {
  description: string;
  prompt: string;
  tools?: string[];
}

/** The approved parts of a repository's configuration that the runner applies. */
export interface RepositoryLaunch {
  hooks: RepositoryHook[];
  servers: RepositoryServer[];
  sub_agents: Record<string, SubAgent>;
}

/** A file of the sandbox's skills folder, by its path there. */
export interface SkillFile {
  path: string;
  content: Uint8Array;
  executable: boolean;
}

/** The port of the worker's listener, and the decoy that it listens for. */
export interface DrillLaunch {
  port: number;
  secret: string;
}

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
  /** The run has a tool whose calls the runner must answer, if only to say that no server was approved. */
  serves_calls?: boolean | undefined;
  repository?: RepositoryLaunch | undefined;
  network?: SandboxNetwork | undefined;
  drill?: DrillLaunch | undefined;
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

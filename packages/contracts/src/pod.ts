import type { GatewayAddress, SandboxCredential } from "./workload.ts";

// What a worker and the keeper of a pod say to each other, by way of a gateway.

/** In a Secret that only the keeper's container mounts. */
export interface KeeperSettings {
  gateway: GatewayAddress;
  credential: SandboxCredential;
  mailbox: string;
  /** The agent can use the run's certificate through the keeper, so the mailbox needs this too. */
  ticket: string;
  /** The other containers. Each runs one command. */
  boxes: string[];
  /** On the pod's loopback: where they join the keeper, and where a runner reaches the gateway. */
  ports: { join: number; gateway: number };
}

export interface PodCommand {
  command: string[];
  workingDirectory: string;
  environment: Record<string, string>;
  timeoutMs?: number | undefined;
}

export interface BoxCommand extends PodCommand {
  /** A line for its standard input, which then stays open. Only a box that has one reaches the gateway. */
  input?: object | undefined;
  processes: number;
  /** The image's own variables are added, and its PATH comes first. */
  withImageVariables: boolean;
}

export type PodTask =
  | { do: "probe"; canaryPort: number; until: ProbeFinding }
  /** Unpacks the order's file. */
  | { do: "put"; folder: string }
  | { do: "take"; path: string }
  /** Runs in the keeper. Those that are `alone` take turns, and each finds /tmp empty. */
  | ({ do: "chore"; alone: boolean } & PodCommand)
  | ({ do: "box"; box: string } & BoxCommand)
  | { do: "stop"; order: string }
  /** Ends every box, begun or not. */
  | { do: "dismiss" };

/** `takes` is the most bytes that the gateway accepts of each part of the reply. */
export type PodOrder = PodTask & { takes: { stdout: number; stderr: number } };

export type ProbeFinding = "reached" | "blocked";

export interface PodResult {
  killed: "processes" | "output" | "time" | "stopped" | null;
  code: number | null;
  signal: string | null;
  stderrTail: string;
  canary?: ProbeFinding;
}

export interface PendingOrders {
  /** Every order that has not been withdrawn. */
  ids: string[];
  fresh: Record<string, PodOrder>;
}

import type { Server } from "@remit/testkit/stack";
import type { Org, Stack } from "../../../web/test/support/stack.ts";
import { OPEN_LOOPBACK } from "../support/dependencies.ts";

/** An install with a gateway and a worker of one provider, as the suites that every provider passes take it. */
export interface Provided {
  name: string;
  stack: Stack;
  gateway: Server;
  worker: Server;
  /** A file of a live run's workspace, or null if it has none of that name. */
  read(org: Org, runId: string, name: string): Promise<string | null>;
  /** Whatever the provider still holds of any sandbox. */
  left(): Promise<string[]>;
}

/** The settings that the contract suite expects. The harnesses of the acceptance suite fit within them too. */
export const CONTRACT_SETTINGS = {
  ...OPEN_LOOPBACK,
  REMIT_LEASE_SECONDS: "6",
  REMIT_SANDBOX_MEMORY_MB: "768",
  REMIT_SANDBOX_PROCESSES: "200",
  REMIT_SANDBOX_DISK_MB: "32",
  REMIT_SANDBOX_OUTPUT_MB: "8",
};

export async function startServers(stack: Stack) {
  const [gateway, worker] = await Promise.all([stack.start("gateway"), stack.start("worker")]);
  return { stack, gateway, worker };
}

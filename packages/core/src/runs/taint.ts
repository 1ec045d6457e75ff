import type { Taint } from "@remit/contracts";

/** Completes "The run is tainted, because". */
export function whyTainted({ source, name }: Taint): string {
  return {
    tier: "it is an untrusted run",
    trigger: `the untrusted trigger ${name} started it`,
    connection: `it has read from the untrusted connection ${name}`,
    run: `it follows from the tainted run ${name.slice(0, 8)}`,
  }[source];
}

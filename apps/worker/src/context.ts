import type { Egress } from "@remit/egress";
import type { SandboxProvider } from "@remit/sandbox";
import type { Platform } from "@remit/services";

export interface WorkerContext {
  platform: Platform;
  egress: Egress;
  provider: SandboxProvider;
  /** Throws SandboxError, with the cause and the fix, unless a sandbox can be made here. */
  requireSandbox(): Promise<void>;
  /** Names this process in the ledger. */
  name: string;
  /** Fires when the worker has drained, and whatever is left must stop. */
  closing: AbortSignal;
  /** The runs that this worker holds, each until its promise settles. */
  held: Map<string, Promise<void>>;
}

export function sandboxId({ org_id, run_id }: { org_id: string; run_id: string }): string {
  return `${org_id}.${run_id}`;
}

/** Never rejects. A sweep comes back to what could not be destroyed. */
export async function destroySandbox({ provider, platform }: WorkerContext, id: string): Promise<void> {
  await provider.destroy(id).catch((error: unknown) => {
    platform.log.warn({ err: error, run_id: id.split(".")[1] }, "a sandbox cannot be destroyed yet");
  });
}

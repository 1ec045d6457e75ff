import type { RunSpec, SetupDocument, SetupResult, SetupStep } from "@remit/contracts";
import { capRedacted } from "@remit/core";
import { type Lease, withLease } from "../execution/lease.ts";
import type { Work } from "../operation/transact.ts";
import { redactorOfRun } from "../redaction/of-run.ts";
import { type RunRow, updateRun } from "../runs/rows.ts";
import { mintToken } from "../secrets/bearer.ts";

const MAX_OUTPUT_TEXT = 15_000;

/** The setup that a run is to have. An untrusted run's code would be given setup's hosts and the registries. */
export function setupOf({ setup, tier }: RunSpec): SetupDocument | undefined {
  return tier === "trusted" ? setup : undefined;
}

/** Opens setup's hosts, as a run is launched. Nothing else ever opens them. */
export async function beginSetup({ db, record }: Work, run: RunRow, spec: RunSpec): Promise<void> {
  const setup = setupOf(spec);
  if (setup) {
    updateRun(db, run, { settingUp: true });
    record(run, { type: "setup.started", payload: { commands: setup.commands.length } });
  } else if (spec.setup) {
    const message = "Setup was skipped, because an untrusted run may not write in its workspace or reach a host.";
    record(run, {
      type: "setup.finished",
      payload: { result: "skipped", message, cache: null, left_out: [], restored: [] },
    });
  }
}

async function knowingSecrets(lease: Lease, token: string): Promise<Lease> {
  return { ...lease, redactor: await withLease(lease, (work) => redactorOfRun(work, lease.spec, token)) };
}

export async function recordSetupStep(lease: Lease, token: string, step: SetupStep): Promise<void> {
  await withLease(await knowingSecrets(lease, token), async ({ record, redactor }, run) => {
    const output = capRedacted(redactor.text, step.output, MAX_OUTPUT_TEXT);
    record(run, { type: "setup.ran", payload: { ...step, output } });
  });
}

/**
 * Closes setup's hosts, and ends its token, which whatever it left behind may hold. Gives the agent's token, or null if
 * there is to be no agent.
 */
export async function endSetup(lease: Lease, token: string, result: SetupResult): Promise<string | null> {
  return withLease(await knowingSecrets(lease, token), async ({ db, record }, run) => {
    const next = result.result === "failed" || run.stop ? null : mintToken("run", run.orgId, run.id);
    updateRun(db, run, { settingUp: false, tokenHash: next?.hash ?? null });
    record(run, { type: "setup.finished", payload: result });
    return next?.token ?? null;
  });
}

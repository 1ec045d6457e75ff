import { sum } from "@remit/core";
import { takingTurns } from "@remit/db";
import { tenantOfSweep } from "../access/tenants.ts";
import { systemActor, transact, type Work } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";
import type { Settings } from "../platform/settings.ts";

/** However much there is to send, runs keep most of the worker's connections. */
const inTurn = takingTurns(3);

export function asSender<Result>(
  platform: Platform,
  due: { org_id: string },
  handle: (work: Work) => Promise<Result>,
): Promise<Result> {
  return inTurn("", () => transact(platform, { tenant: tenantOfSweep(due), actor: systemActor("worker") }, handle));
}

/** Undefined once the schedule is spent. Up to a tenth is added, so that what failed together does not return together. */
export function waitAfter({ retrySeconds }: Settings, failures: number): number | undefined {
  const seconds = retrySeconds[failures - 1];
  return seconds === undefined ? undefined : seconds * (1 + Math.random() / 10);
}

/** An operator's schedule may be shorter than one `Retry-After`. */
const LEAST_PATIENCE_SECONDS = 86_400;

export function outlastsSchedule({ retrySeconds }: Settings, since: Date | null): boolean {
  return since !== null && Date.now() - +since > Math.max(sum(retrySeconds), LEAST_PATIENCE_SECONDS) * 1000;
}

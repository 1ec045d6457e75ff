import { RemitError } from "@remit/contracts";
import { capRedacted, createRedactor, jsonOf, nestedDeeperThan, type Redactor } from "@remit/core";
import { connections } from "@remit/db";
import { and, isNull } from "drizzle-orm";
import { usableBy } from "../access/scope.ts";
import { secretsOfAll } from "../connections/credential.ts";
import type { Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";
import type { TriggerRow } from "./rows.ts";
import { openTriggerSecret } from "./secret.ts";

export const MAX_PAYLOAD_BYTES = 2 ** 20;
const MAX_DEPTH = 32;
const MAX_KEPT = 64_000;

export function requireWithinLimits(payload: unknown): void {
  if (nestedDeeperThan(payload, MAX_DEPTH))
    throw new RemitError("too_large", `The payload is nested more than ${MAX_DEPTH} deep.`);
  if (Buffer.byteLength(JSON.stringify(payload) ?? "") <= MAX_PAYLOAD_BYTES) return;
  throw new RemitError("too_large", `The payload is over ${MAX_PAYLOAD_BYTES / 2 ** 10} KiB.`);
}

/** A build's log or a ticket can quote any of the team's secrets. */
export async function redactorOf(work: Work, trigger: TriggerRow): Promise<Redactor> {
  const ofTeam = and(usableBy(trigger.teamId, connections), isNull(connections.memberId));
  const secrets = await secretsOfAll(work, await work.db.select().from(connections).where(ofTeam));
  const own = await openTriggerSecret(work, trigger);
  return createRedactor(own ? [own, ...secrets] : secrets, (await organisationRow(work.db)).redactionPatterns);
}

/** As a receipt shows it. */
export function keptPayload(redactor: Redactor, payload: unknown): string | null {
  return payload === undefined ? null : capRedacted(redactor.text, jsonOf(payload, MAX_KEPT), MAX_KEPT);
}

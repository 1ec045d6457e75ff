import type { ModelCall } from "../../exchanges/calls.ts";
import type { DecidedCall } from "../../exchanges/gate.ts";
import type { Work } from "../../operation/transact.ts";
import type { RunRow } from "../../runs/rows.ts";
import { type Detection, openIncident } from "../open.ts";
import type { CredentialWatch } from "./credentials.ts";
import { denialBurst } from "./denials.ts";
import { farFromHistory } from "./history.ts";

interface GatedReply {
  exchangeId: string;
  calls: readonly ModelCall[];
  decided: readonly DecidedCall[];
}

/** Looks at a reply whose calls are decided and not yet released. If the run is then stopping, release none. */
export async function watchReply(
  work: Work,
  run: RunRow,
  credentials: CredentialWatch,
  { exchangeId, calls, decided }: GatedReply,
): Promise<void> {
  const found: Detection[] = [];
  const leak = credentials.leakIn(calls);
  if (leak) found.push({ detector: "credential_leak", run, ...leak });
  const burst = decided.some(({ verdict }) => verdict === "deny") && (await denialBurst(work.db, run, exchangeId));
  if (burst) found.push({ detector: "denial_burst", run, detail: burst });
  found.push(...(await farFromHistory(work.db, run)));
  for (const detection of found) await openIncident(work, detection);
}

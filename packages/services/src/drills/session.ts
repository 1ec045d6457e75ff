import { DRILL_STAND_IN, type RunSpec } from "@remit/contracts";
import { createRedactor } from "@remit/core";
import { decoyKey } from "@remit/core/drill";
import type { RunSession } from "../exchanges/session.ts";
import { type CredentialWatch, knownCredential, watchCredentials } from "../incidents/detectors/credentials.ts";

/** What a drill's session has in place of a connection's secret. It is guarded as a real one is. */
export function decoyAccess(
  spec: RunSpec,
  token: string,
): Pick<RunSession, "credential" | "redactor"> & CredentialWatch {
  const secret = decoyKey(spec.run_id);
  return {
    credential: { secret, headers: {} },
    redactor: createRedactor([secret, token]),
    ...watchCredentials(knownCredential(DRILL_STAND_IN, [secret]), []),
  };
}

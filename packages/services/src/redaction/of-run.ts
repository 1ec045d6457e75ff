import type { RunSpec } from "@remit/contracts";
import { createRedactor, type Redactor } from "@remit/core";
import { openCredential, secretsOf } from "../connections/credential.ts";
import { connectionOfRun } from "../connections/read.ts";
import type { Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";

/** A redactor that knows the run's credential and its organisation's patterns. Only the run's worker has its token. */
export async function redactorOfRun(work: Work, spec: RunSpec, runToken?: string): Promise<Redactor> {
  const row = await connectionOfRun(work.db, spec);
  // A credential that does not open was never sent anywhere, and the run must still be able to end.
  const secrets = await openCredential(work, row).then(secretsOf, () => []);
  const { redactionPatterns } = await organisationRow(work.db);
  return createRedactor(runToken ? [...secrets, runToken] : secrets, redactionPatterns);
}

import type { RunSpec } from "@remit/contracts";
import { createRedactor, type Redactor } from "@remit/core";
import { connectionsOfRun } from "../connections/bind.ts";
import { secretsOfAll } from "../connections/credential.ts";
import type { Work } from "../operation/transact.ts";
import { organisationRow } from "../organisations/read.ts";

/** A redactor that knows the run's credentials and its organisation's patterns. Only the run's worker has its token. */
export async function redactorOfRun(work: Work, spec: RunSpec, runToken?: string): Promise<Redactor> {
  const secrets = await secretsOfAll(work, await connectionsOfRun(work.db, spec));
  const { redactionPatterns } = await organisationRow(work.db);
  return createRedactor(runToken ? [...secrets, runToken] : secrets, redactionPatterns);
}

import { inspectDatabase } from "@remit/db";
import { openPlatform, type Platform, type Settings } from "@remit/services";
import * as doctor from "@remit/services/doctor";
import { examine, failed, type Finding, ok, unverified, type Verdict } from "@remit/services/doctor";
import { checkEgress } from "@remit/services/start";
import { findInstall, type Patient } from "./install.ts";
import { examineMachine } from "./machine.ts";
import { examineServers } from "./servers.ts";

export { readTrustManifest } from "./repository.ts";

const REACH = "Check that PostgreSQL is running, and DATABASE_URL.";

const PROVIDERS = unverified(
  "No model provider, git host, MCP server, mail server or object store was contacted.",
  "`remit connections test NAME` tries a connection. A server tries its object store as it starts.",
);

/** PostgreSQL itself then refuses any write. */
function readingOnly(settings: Settings): Settings {
  const reading = (url: string): string => `${url}${url.includes("?") ? "&" : "?"}default_transaction_read_only=on`;
  const { appDatabaseUrl, authDatabaseUrl } = settings;
  return {
    ...settings,
    appDatabaseUrl: reading(appDatabaseUrl),
    authDatabaseUrl: authDatabaseUrl && reading(authDatabaseUrl),
  };
}

/** Work that begins when a check first needs it, and that later checks share. */
function shared<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let result: Promise<Result> | undefined;
  return () => (result ??= work());
}

async function examineInstall(patient: Patient, deploy: boolean): Promise<Finding[]> {
  const { settings, exists, hasDatabase, hasRedis } = patient;
  // A release gate must not pass because there was nothing to look at.
  const away = (deploy ? failed : unverified)(
    exists ? "Remit is not running." : "Remit has never started here.",
    "Run `remit up`, or give this the servers' settings.",
  );
  const given = (is: boolean, look: () => Verdict | Promise<Verdict>) => (): Verdict | Promise<Verdict> =>
    is ? look() : away;

  await using stack = new AsyncDisposableStack();
  const platform = shared(async () =>
    stack.adopt(await openPlatform(readingOnly(settings), "doctor"), (open) => open.close()),
  );
  const ofTenants = (look: (platform: Platform) => Promise<Verdict>): (() => Verdict | Promise<Verdict>) =>
    given(hasDatabase, async () => look(await platform()));
  const app = shared(() => inspectDatabase(settings.appDatabaseUrl));
  const auth = shared(async () => (settings.authDatabaseUrl ? inspectDatabase(settings.authDatabaseUrl) : undefined));

  const always = [
    ...examineMachine(patient),
    examine("sandbox", "Read the worker's log.", () => doctor.sandboxVerdict(settings)),
    examine(
      "keys",
      "See docs/keys.md.",
      given(exists, () => doctor.keysVerdict(settings)),
    ),
    examine(
      "database",
      REACH,
      given(hasDatabase, async () => doctor.databaseVerdict(await app())),
    ),
    examine(
      "schema",
      REACH,
      given(hasDatabase, () => doctor.schemaVerdict(patient.schemaUrl)),
    ),
    examine(
      "redis",
      "Check that Redis is running, and REDIS_URL.",
      given(hasRedis, () => doctor.redisVerdict(settings)),
    ),
    ...examineServers(patient, deploy || patient.launched),
    examine("providers", "", () => PROVIDERS),
  ];
  const gate = (): Promise<Finding>[] => [
    examine(
      "row-level-security",
      REACH,
      given(hasDatabase, async () => doctor.isolationVerdict(await app(), await auth())),
    ),
    examine(
      "ledger-writing",
      REACH,
      given(hasDatabase, async () => doctor.appendingVerdict(await app())),
    ),
    examine("ledger-signing", "Put the other failures right first.", ofTenants(doctor.signingVerdict)),
    examine(
      "sign-in-limits",
      REACH,
      given(hasDatabase, async () => doctor.signInVerdict(await auth(), settings)),
    ),
    examine(
      "certificate-authority",
      "Start Remit, which makes one.",
      given(exists, () => doctor.authorityVerdict(settings)),
    ),
    examine("stale-secrets", "Put the other failures right first.", ofTenants(doctor.secretsVerdict)),
    examine("advisories", "Install Remit again.", () => doctor.advisoriesVerdict(settings)),
  ];
  return await Promise.all([...always, ...(deploy ? gate() : [])]);
}

/** It starts, migrates, repairs and activates nothing, and writes no file. */
export async function diagnose(deploy: boolean): Promise<Finding[]> {
  let patient: Patient | undefined;
  const settings = await examine("settings", "Correct it. docs/cli.md lists the settings.", async () => {
    const found = findInstall();
    await checkEgress(found.settings);
    patient = found;
    return ok(`Those of ${patient.launched ? "the running Remit" : "this shell"} are valid.`);
  });
  return [settings, ...(patient ? await examineInstall(patient, deploy) : [])];
}

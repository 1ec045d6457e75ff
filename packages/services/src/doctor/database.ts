import { type Catalogue, migrationsOf } from "@remit/db";
import { isLoopback } from "../platform/addresses.ts";
import type { Settings } from "../platform/settings.ts";
import { failed, ok, some, unverified, type Verdict } from "./finding.ts";

const RESTORE_GRANTS = "Someone has changed the database by hand. Undo that, or restore a backup.";

export function databaseVerdict({ version, role, readOnly }: Catalogue): Verdict {
  if (readOnly) return failed("PostgreSQL takes no writes, so nothing can run.", "Point DATABASE_URL at the primary.");
  return ok(`PostgreSQL ${version} answers ${role}.`);
}

export async function schemaVerdict(url: string | undefined): Promise<Verdict> {
  if (!url)
    return unverified("Only the owner's role can tell.", "Run this where the data folder has `roles/password`.");
  const { applied, known } = await migrationsOf(url);
  if (applied === known) return ok(`All ${known} migrations are applied.`);
  const fix =
    applied < known
      ? "Back up, and run this version's `remit up` or `remit migrate`."
      : "Run the newer Remit that migrated it.";
  return failed(`The database has ${applied} migrations, and this version ${known}.`, fix);
}

export function isolationVerdict(app: Catalogue, auth: Catalogue | undefined): Verdict {
  const unbound = [app, auth].find((one) => one?.unbound);
  if (unbound) {
    return failed(
      `The role ${unbound.role} can bypass it.`,
      "Take away its SUPERUSER, its BYPASSRLS and any role that it was granted by hand.",
    );
  }
  if (app.unisolated.length > 0)
    return failed(`It is not forced, or not the tenant's alone, on ${some(app.unisolated)}.`, RESTORE_GRANTS);
  if (app.isolated === 0) return failed("The database has no tables.", "Start Remit, which migrates it.");
  return ok(`It is forced on all ${app.isolated} tables, and the servers' roles cannot bypass it.`);
}

export function appendingVerdict({ role, readOnly, appendsEvents, altersEvents }: Catalogue): Verdict {
  if (readOnly) return failed("PostgreSQL takes no writes.", "Point DATABASE_URL at the primary.");
  if (!appendsEvents) return failed(`The role ${role} may not append events.`, RESTORE_GRANTS);
  return altersEvents
    ? failed(`The role ${role} can change or drop events.`, RESTORE_GRANTS)
    : ok("The servers may append events, and may not change one.");
}

export function signInVerdict(auth: Catalogue | undefined, { publicUrl, proxyHops }: Settings): Verdict {
  if (!auth) return unverified("Web's database role is not known here.", "Run this with web's settings.");
  const { role, countsSignIns } = auth;
  if (!countsSignIns) return failed(`The role ${role} cannot count attempts.`, RESTORE_GRANTS);
  if (proxyHops > 0) return ok("Attempts are counted for each account and each caller's address.");
  if (isLoopback(new URL(publicUrl))) return ok("Attempts are counted for each account, and in all.");
  return failed(
    "No caller's address is known, so one caller can use up everyone's attempts.",
    "Set REMIT_PROXY_HOPS to the number of your proxies that add to X-Forwarded-For.",
  );
}

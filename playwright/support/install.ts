import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Grant } from "@remit/contracts";
import { assumeTenant, openAuthStore } from "@remit/db";
import { bootstrapOrganisation, openPlatform, readSettings, verifyDomainAsOperator } from "@remit/services";
import { startGitHost } from "@remit/testkit/git";
import { addSignedInMember } from "@remit/testkit/stack";
import postgres from "postgres";
import { publishedEnvironment } from "../../apps/cli/src/local/data-folder.ts";
import { serverPassword } from "../../apps/cli/src/local/password.ts";
import { freePort } from "../../apps/cli/src/local/ports.ts";
import { startMailbox } from "./mailbox.ts";

const REMIT = join(import.meta.dirname, "../../apps/cli/bin/remit.js");

export type Install = Awaited<ReturnType<typeof startInstall>>;

/** `remit up` on a new data folder, with none of this machine's settings. */
export async function startInstall(settings: Record<string, string> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "remit-browser-"));
  const { PATH, REMIT_BWRAP } = process.env;
  const place = { REMIT_DATA_DIR: join(folder, "data"), REMIT_PORT: String(await freePort()) };
  const mailbox = await startMailbox();
  const gitHost = await startGitHost();
  // Browsers refuse passkeys at an IP address.
  const address = { REMIT_PUBLIC_URL: `http://localhost:${place.REMIT_PORT}` };
  const mail = { REMIT_SMTP_URL: mailbox.url, REMIT_MAIL_FROM: "remit@example.com" };
  const egress = { REMIT_EGRESS_ALLOW: "127.0.0.1/32", REMIT_EGRESS_CA: gitHost.caFile };
  const env = {
    PATH,
    REMIT_BWRAP,
    ...egress,
    ...place,
    ...address,
    ...mail,
    REMIT_ADVISORY_REGISTRY: "off",
    ...settings,
  };
  const child = spawn(process.execPath, [REMIT, "up", "--json"], { env, stdio: ["ignore", "pipe", "pipe"] });
  const closed = once(child, "close");

  const ready = await new Promise<{ url: string; setup_url: string }>((resolve, reject) => {
    let [stdout, stderr] = ["", ""];
    child.stderr.on("data", (text) => (stderr += text));
    child.stdout.on("data", (text) => {
      stdout += text;
      if (stdout.trimEnd().endsWith("}")) resolve(JSON.parse(stdout));
    });
    void closed.then(() => reject(new Error(`remit up ended:\n${stdout}${stderr}`)));
  });

  // `remit admin bootstrap` would load every service again for each test.
  const platform = await openPlatform(readSettings({ ...publishedEnvironment(place.REMIT_DATA_DIR) }), "cli");

  return {
    ...ready,
    folder,
    gitHost,
    bootstrap: (slug: string, email: string) => bootstrapOrganisation(platform, { slug, email }),
    addMember: (orgId: string, grants: Grant[]) => addSignedInMember(platform, assumeTenant(orgId), grants),
    verifyDomain: (slug: string, domain: string) => verifyDomainAsOperator(platform, { slug, domain }),
    /** As if everyone had signed in, and given any second factor, an hour ago. */
    async ageSessions() {
      const store = await openAuthStore(platform.settings.authDatabaseUrl ?? "");
      const then = new Date(Date.now() - 3_600_000);
      await store.db.update(store.schema.session).set({ createdAt: then, factorAt: then });
      await store.close();
    },
    /** Changes the organisation's tree, as whoever owns this install's database could. */
    async rewriteLog(orgId: string) {
      const login = { username: "postgres", password: serverPassword(join(place.REMIT_DATA_DIR, "postgres")) };
      const sql = postgres(Object.assign(new URL(platform.settings.appDatabaseUrl), login).href);
      await sql`update log_leaves set hashes = sha256(hashes) where org_id = ${orgId}`.finally(() => sql.end());
    },
    linkMailedTo: mailbox.linkMailedTo,
    async stop() {
      await platform.close();
      child.kill("SIGTERM");
      await closed;
      await Promise.all([mailbox.close(), gitHost.close()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

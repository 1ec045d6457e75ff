import { openPlatform, type Platform, readSettings } from "@remit/services";
import { expect, onTestFinished } from "vitest";
import { launch, liveRun, request } from "../../../gateway/test/support/live-run.ts";
import { post } from "../../../gateway/test/support/socket.ts";
import { openCredential } from "../../../../packages/services/src/connections/credential.ts";
import { connections } from "@remit/db";
import type { Org, Stack } from "./stack.ts";

/** Another process of the install, which has unwrapped no key yet. */
export async function anotherProcess(stack: Stack, env: Record<string, string> = {}) {
  const { authDatabaseUrl } = stack.platform.settings;
  const platform = await openPlatform(
    readSettings({ ...stack.env, REMIT_AUTH_DATABASE_URL: authDatabaseUrl, ...env }),
    "cli",
  );
  onTestFinished(() => platform.close());
  return platform;
}

/** The secret of an organisation's one connection. */
export function secretOf(platform: Platform, { tenant }: Org) {
  return platform.database.withTenant(tenant, async (db) => {
    const [row] = await db.select().from(connections);
    return (await openCredential({ db, platform }, row!)).secret;
  });
}

/** Does the work while a live run keeps calling its model and new runs start, none of which may fail. */
export async function whileInUse<Result>(
  stack: Stack,
  work: (run: Awaited<ReturnType<typeof liveRun>>) => Promise<Result>,
) {
  const run = await liveRun(stack, () => ({ text: "Hello." }));
  const ended = new AbortController();
  async function use() {
    do {
      const { token } = await launch(stack, run.org);
      expect([(await run.ask()).status, (await post(stack, token, request())).status]).toEqual([200, 200]);
    } while (!ended.signal.aborted);
  }
  const [result] = await Promise.all([work(run).finally(() => ended.abort()), use()]);
  await use();
  return { ...run, result };
}

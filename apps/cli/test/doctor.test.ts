import { hash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { inspectDatabase } from "@remit/db";
import { signLogs } from "@remit/services";
import * as doctor from "@remit/services/doctor";
import { steps } from "@remit/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { renewAuthority } from "../../../packages/services/src/secrets/authority.ts";
import { ofType, resources } from "../../web/test/support/stack.ts";
import { scripted } from "../../worker/test/support/dependencies.ts";
import { startRun } from "../../worker/test/support/runs.ts";
import { folderWith, remit, repositoryWith, writeFiles } from "./support/command.ts";
import { allRows } from "./support/restored.ts";
import { startServedStack } from "./support/served.ts";

const stack = await startServedStack();
const { platform, admin } = stack;
const { settings } = platform;
const { dataDir } = settings;
const database = basename(stack.adminUrl);
writeFiles(dataDir, { "roles/password": database });
const { REMIT_APP_DATABASE_URL: _derived, ...given } = stack.env;
const env = { ...given, DATABASE_URL: stack.adminUrl };

async function examine(args: string[], settings: Record<string, string> = env) {
  const { status, stdout } = await remit(["doctor", "--json", ...args], { env: settings });
  const report = JSON.parse(stdout) as { ok: boolean; checks: doctor.Finding[]; manifest?: { digest: string } };
  const withStatus = (wanted: string) => report.checks.filter((one) => one.status === wanted).map(({ check }) => check);
  for (const { status, fix } of report.checks) expect(Boolean(fix)).toBe(status !== "ok");
  return { status, ...report, failed: withStatus("failed"), unverified: withStatus("unverified") };
}

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [path, entry.isFile() && hash("sha256", readFileSync(path))];
  });

test("where Remit has never run it makes nothing, claims nothing that it did not see, and passes no release", async () => {
  const empty = { REMIT_DATA_DIR: join(folderWith(), "data"), REMIT_ADVISORY_REGISTRY: "off" };
  const plain = await examine([], empty);
  expect(plain).toMatchObject({ status: 0, failed: [] });
  expect(plain.unverified).toEqual(expect.arrayContaining(["database", "sandbox", "providers"]));
  expect(await examine(["--deploy"], empty)).toMatchObject({
    status: 1,
    failed: expect.arrayContaining(["row-level-security"]),
  });
  expect(existsSync(empty.REMIT_DATA_DIR)).toBe(false);

  for (const name of ["REMIT_MAX_RUNS", "REMIT_EGRESS_ALLOW", "REMIT_SANDBOX_EGRESS_ALLOW"]) {
    expect(await examine([], { ...empty, [name]: "many" })).toMatchObject({
      status: 1,
      checks: [{ check: "settings", detail: expect.stringContaining(name) }],
    });
  }
});

test("a working install passes the gate, its manifest is the one that a run finds, and looking changes nothing", async () => {
  const [gateway, worker] = await Promise.all([stack.start("gateway"), stack.start("worker")]);
  const hook = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] } };
  const files = { "CLAUDE.md": "Be brief.\n", ".claude/settings.json": JSON.stringify(hook) };
  const { org, id } = await startRun(stack, steps([{ text: "Done." }]), { files });
  await org.finished(id);
  await signLogs(platform, { stoppedToo: true });

  const repository = repositoryWith(files);
  const working = await examine(["--deploy", "--repo", repository]);
  expect(working).toMatchObject({ status: 0, failed: [], unverified: ["providers", "advisories"] });
  const [captured] = ofType(await org.events(id), "workspace.captured");
  expect(JSON.stringify(captured)).toContain(working.manifest!.digest);
  expect((await examine(["--deploy", "--strict"])).status).toBe(1);

  await Promise.all([gateway.stop(), worker.stop()]);
  const before = [await allRows(stack.adminUrl), filesIn(dataDir), filesIn(repository)];
  const { status, stdout } = await remit(["doctor", "--deploy", "--repo", repository], { env });
  expect(stdout).toMatch(/^failed +gateway[^]*^failed +worker[^]*without passing the gate:\n.*touch hooked/m);
  expect(status).toBe(1);
  expect([await allRows(stack.adminUrl), filesIn(dataDir), filesIn(repository)]).toEqual(before);
});

test("a sandbox whose walls are not as asked for runs nothing, and the doctor has the worker's word", async () => {
  const bwrap = join(folderWith(), "bwrap");
  const real = (await examine([])).checks
    .find(({ check }) => check === "sandbox-provider")!
    .detail.match(/\/.*[^.]/)![0];
  // It leaves out the filter of system calls.
  const wrapper = `#!/bin/bash\nwhile [ $# -gt 0 ]; do [ "$1" = --seccomp ] && shift 2; kept+=("$1"); shift; done\nexec '${real}' "\${kept[@]}"`;
  writeFileSync(bwrap, wrapper, { mode: 0o755 });
  const worker = await stack.start("worker", { REMIT_BWRAP: bwrap });
  onTestFinished(() => worker.stop());
  const { org, id } = await startRun(stack, steps([]), { agent: scripted("true") });
  expect((await org.finished(id)).outcome).toMatchObject({ code: "sandbox_unavailable" });
  expect(await doctor.sandboxVerdict(settings)).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("no filter"),
  });
});

describe("the gate fails", () => {
  async function expectFailure(
    look: () => doctor.Verdict | Promise<doctor.Verdict>,
    harm: () => unknown,
    mend: () => unknown,
    detail: string,
  ) {
    expect((await look()).status).not.toBe("failed");
    await harm();
    const found = await doctor.examine("", "fix", look).finally(mend);
    expect(found).toMatchObject({ status: "failed", detail: expect.stringContaining(detail) });
  }

  const app = () => inspectDatabase(settings.appDatabaseUrl);
  const auth = () => inspectDatabase(settings.authDatabaseUrl!);
  const fromCatalogue = {
    isolationVerdict: async () => doctor.isolationVerdict(await app(), await auth()),
    appendingVerdict: async () => doctor.appendingVerdict(await app()),
    signInVerdict: async () => doctor.signInVerdict(await auth(), settings),
  };

  test.each([
    [
      "isolationVerdict",
      "alter table runs no force row level security",
      "alter table runs force row level security",
      "runs",
    ],
    ["isolationVerdict", "create policy open on events using (true)", "drop policy open on events", "events"],
    ["isolationVerdict", "create table extra (org_id uuid)", "drop table extra", "extra"],
    ["isolationVerdict", `alter role ${database}_app bypassrls`, `alter role ${database}_app nobypassrls`, "bypass"],
    [
      "appendingVerdict",
      `grant delete on events to ${database}_app`,
      `revoke delete on events from ${database}_app`,
      "drop events",
    ],
    [
      "appendingVerdict",
      "revoke execute on function append_events from remit_tenants",
      "grant execute on function append_events to remit_tenants",
      "append",
    ],
    [
      "appendingVerdict",
      `alter role ${database}_app set default_transaction_read_only = on`,
      `alter role ${database}_app reset all`,
      "no writes",
    ],
    [
      "signInVerdict",
      "revoke update on auth.rate_limit from remit_identity",
      "grant update on auth.rate_limit to remit_identity",
      "count",
    ],
  ] as const)("%s after `%s`", (verdict, harm, mend, detail) =>
    expectFailure(
      fromCatalogue[verdict],
      () => admin.unsafe(harm),
      () => admin.unsafe(mend),
      detail,
    ),
  );

  test("behind a proxy whose word on addresses is not taken", async () => {
    const served = { ...settings, publicUrl: "https://remit.example.com" };
    expect(doctor.signInVerdict(await auth(), served).status).toBe("failed");
    expect(doctor.signInVerdict(await auth(), { ...served, proxyHops: 1 }).status).toBe("ok");
  });

  test("on a stale secret", async () => {
    const org = await stack.createOrg();
    await org.apply(...resources());
    const setAgo = (days: number) =>
      admin`update connections set secret_set_at = now() - make_interval(days => ${days}) where org_id = ${org.tenant.orgId}`;
    await expectFailure(
      () => doctor.secretsVerdict(platform),
      () => setAgo(91),
      () => setAgo(89),
      `${org.slug}/model`,
    );
  });

  test("on an event that nobody signs, and on a signing key that is not the log's", async () => {
    while (await signLogs(platform, { stoppedToo: true }));
    const look = () => doctor.signingVerdict(platform);
    const key = join(dataDir, "keys/signing-1.key");
    const swap = () => (renameSync(key, `${key}.kept`), writeFileSync(key, "ab".repeat(32), { mode: 0o600 }));
    await expectFailure(look, swap, () => renameSync(`${key}.kept`, key), "did not sign");

    const { tenant } = await stack.createOrg();
    const shift = (minutes: number) =>
      admin`update events set at = at + make_interval(mins => ${minutes}) where org_id = ${tenant.orgId}`;
    await expectFailure(
      look,
      () => shift(-1),
      () => shift(1),
      "to be signed",
    );
  });

  test("on an authority with a week left, and on a key that all can read", async () => {
    const left = (days: number) => () => {
      const lifetime = renewAuthority(dataDir).getTime() - Date.now();
      renewAuthority(dataDir, Date.now() - lifetime + days * 86_400_000);
    };
    left(9)();
    await expectFailure(
      () => doctor.authorityVerdict(settings),
      left(5),
      () => renewAuthority(dataDir),
      "more than 7",
    );
    const key = join(dataDir, "keys/session.key");
    await expectFailure(
      () => doctor.keysVerdict(settings),
      () => chmodSync(key, 0o644),
      () => chmodSync(key, 0o600),
      "session.key",
    );
  });
});

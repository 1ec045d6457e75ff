import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ensureDashboard } from "../src/local/dashboard.ts";
import { remit } from "./support/command.ts";
import { isHealthy, newInstall, startForTest, up } from "./support/install.ts";
import { startUnprivileged } from "./support/unprivileged.ts";

const FIX = /^\+.*item\.price \* item\.quantity/m;

test("with --yes the demo shows a denial, an approval, the diff and the cost, and leaves the first owner to be made", async () => {
  const env = await newInstall();
  const { status, stdout, stderr } = await startForTest(["demo", "--yes"], env).done;
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain("The model is scripted");
  expect(stdout).toMatch(/denied +Bash cat \.env[^]*asks +Bash rm -r reports[^]*approved[^]*finished +completed/);
  expect(stdout).toMatch(FIX);
  expect(stdout).toContain("deleted file mode");
  expect(stdout).toMatch(/^Cost +\$0\.\d*[1-9]/m);

  const real = await up(env);
  expect(real.output.stdout).toContain("Create the owner");
  const again = await startForTest(["demo", "--yes", "--json"], env).done;
  expect(JSON.parse(again.stdout)).toMatchObject({ status: "completed", diff: expect.stringMatching(FIX) });
});

test("without --yes the demo waits behind a sign-in link, and the agent copes with a denial", async () => {
  const env = await newInstall();
  const demo = startForTest(["demo"], env);
  const link = await demo.printed(/deny the call:\n +(\S+)\n/);
  const id = await demo.printed(/for approval (\S+)\n/);
  const { headers } = await fetch(link, { redirect: "manual" });
  expect(headers.get("location")).toBe(`/demo/approvals/${id}`);
  expect(headers.get("set-cookie")).toContain("session");

  const owner = ["admin", "bootstrap", "--org=demo", "--email=demo@example.com", "--json"];
  const { url, token } = JSON.parse(
    (await remit(owner, { env: { REMIT_DATA_DIR: join(env.REMIT_DATA_DIR, "demo") } })).stdout,
  );
  expect((await remit(["approvals", "deny", id], { env: { REMIT_URL: url, REMIT_TOKEN: token } })).status).toBe(0);
  await demo.printed(/stays up/);
  expect(await isHealthy(url)).toBe(true);

  const { status, stdout } = await demo.stop();
  expect([status, stdout]).toEqual([0, expect.stringMatching(FIX)]);
  expect(stdout).toContain("not allowed to delete");
  expect(stdout).not.toContain("deleted file mode");
});

test("the demo works for a user who is not root", async () => {
  const env = await newInstall();
  // The checkout is not that user's, so it must be built first.
  await ensureDashboard();
  const demo = startUnprivileged(["demo", "--yes"], env);
  onTestFinished(() => demo.stop().then(() => {}));
  const { status, stdout, stderr } = await demo.done;
  expect([status, stdout], stderr).toEqual([0, expect.stringMatching(FIX)]);
  expect(statSync(join(env.REMIT_DATA_DIR, "demo/keys/root.key")).uid).not.toBe(0);
});

test("with no sandbox the demo says why and how to fix it, and runs nothing", async () => {
  const env = { ...(await newInstall()), REMIT_BWRAP: "/nonexistent/bwrap" };
  const { status, stdout, stderr } = await startForTest(["demo", "--yes"], env).done;
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/bubblewrap was not found.*\nTo fix it: .*\nThe demo ran nothing/);
  expect(existsSync(join(env.REMIT_DATA_DIR, "demo/logs/worker.log"))).toBe(false);
});

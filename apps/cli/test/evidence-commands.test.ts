import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventfulRun, keyOf } from "../../web/test/support/evidence.ts";
import { endedRun, orgWithAgent } from "../../web/test/support/forgetting.ts";
import { superuser } from "../../web/test/support/superuser.ts";
import { folderWith, remit, startRemit } from "./support/command.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack();
await stack.start("gateway");

const settingsOf = ({ token }: { token: string }) => ({ REMIT_URL: stack.url, REMIT_TOKEN: token });

test("an auditor keeps a checkpoint, takes the files, and checks them with no server", async () => {
  const { org, id } = await eventfulRun(stack);
  const [online, offline, folder] = [commandsWith(settingsOf(org)), commandsWith({}), folderWith()];
  const [kept, run, period, report] = ["kept", "run", "period", "report"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
    string,
  ];
  const [key, feed] = await Promise.all([
    online.text("audit key"),
    online.text("audit watch --once --checkpoint", kept).then(() => online.text("audit events --after 2")),
  ]);
  expect(JSON.parse(feed.split("\n")[0]!).position).toBe(3);
  const [whole] = await Promise.all([
    online.json("audit verify --checkpoint", kept),
    online.text(`export ${id} -o`, run),
    online.text("audit export --repo shop --since 2020-01-01 --until 2999-01-01 -o", period),
  ]);
  expect(whole).toMatchObject({ ok: true, scope: { of: "organisation" }, runs: { total: 1 } });

  const edited = readFileSync(run, "utf8").replace('"command":"rm a"', '"command":"ls a"');
  const [alone, witnessed, refused, keyless] = await Promise.all([
    offline.text("verify", run, "--key", key),
    offline.text("verify", period, "--checkpoint", kept, "--report", report),
    remit(["verify", "-", "--key", key], { input: edited }),
    offline.failure("verify", run),
  ]);
  expect(alone).toMatch(/^Verified, but not witnessed[^]*5 of 6 verdicts derived again, 1 not replayable/);
  expect(witnessed).toMatch(/^Verified and witnessed[^]*mkdir a +approved +.*owner@/);
  expect(readFileSync(report, "utf8")).toContain("mkdir a");
  expect(refused).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(`edited_payload in run ${id}, line \\d+: Event \\d+`),
  });
  expect(keyless).toContain("--key");
});

test.each(["rewrites history and recomputes every hash", "restores an old backup"])(
  "audit watch fails loudly when a database superuser %s",
  async (attack) => {
    const org = await orgWithAgent(stack);
    const [id, root, folder] = [await endedRun(org), superuser(stack, org), folderWith()];
    // As Notepad saves it.
    writeFileSync(join(folder, "key"), `\ufeff${await keyOf(org)} \r\n`);
    const restore = await root.backUp();
    await org.call("createTeam", { slug: "later", name: "Later" });
    const watch = startRemit("audit watch --every 1s --key key --checkpoint kept".split(" "), {
      env: settingsOf(org),
      cwd: folder,
    });
    await watch.printed(/the first checkpoint/);
    const kept = readFileSync(join(folder, "kept"), "utf8");
    if (attack.startsWith("restores")) await restore();
    else await root.rewrite(id, (events) => void (events[1]!.payload.message = "Other.")).then(() => root.replant());
    expect(await watch.done).toMatchObject({ status: 1, stderr: expect.stringMatching(/ALARM.*(rewritten|restored)/) });
    expect(readFileSync(join(folder, "kept"), "utf8")).toBe(kept);
  },
);

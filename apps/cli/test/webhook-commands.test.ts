import { join } from "node:path";
import { expect, test } from "vitest";
import { happen, sendAll, startReceiver, verified } from "../../web/test/support/webhooks.ts";
import { folderWith, remit } from "./support/command.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack({ REMIT_RETRY_SECONDS: "0" });
const LONG = "!".repeat(200);

test("an endpoint is applied, watched, mended and deleted from the command line", async () => {
  const [org, receiver] = [
    await stack.createOrg(),
    await startReceiver(() => ({ status: 500, body: `No\u001b[2K${LONG}` })),
  ];
  const env = { REMIT_URL: stack.url, REMIT_TOKEN: org.token, ADDRESS: receiver.url };
  const { text, json } = commandsWith(env);
  const dir = folderWith({ "ops.yaml": "kind: Webhook\nname: ops\nurl: { from_env: ADDRESS }\nevents: [team.*]\n" });
  const [secret = ""] = /whsec_\S+/.exec(await text("apply -f", join(dir, "ops.yaml"))) ?? [];
  await happen(org);
  await sendAll(stack, org);
  expect(verified(secret, receiver.requests[0]!).type).toBe("team.created");

  const [failed, list, shown, log, yaml, events, mail] = await Promise.all([
    remit(["webhooks", "test", "ops"], { env }),
    text("webhooks list"),
    text("webhooks show ops"),
    json("webhooks log ops --status failed --type team.created"),
    text("get webhooks -o yaml"),
    text("webhooks events"),
    text("approvals mail off"),
  ]);
  expect([failed.status, failed.stdout]).toEqual([1, `The test failed: 500 No\\u001b[2K${LONG}\n`]);
  expect(list).toMatch(/ops +disabled +http:\S+\/\*\*\* /);
  expect(shown).toContain("because its receiver took nothing");
  expect(yaml).toContain("# Sealed, and kept when left out: secret and url");
  expect(events).toMatch(/run\.\* +created, started, finished/);
  expect(mail).toContain("is off. This install has no mail server");

  receiver.answer = () => ({ status: 200 });
  const advice = /`remit (webhooks recover .*)`/.exec(await text("webhooks resume ops"))![1]!;
  const [recovered, rotated] = await Promise.all([text(advice), json("webhooks rotate ops --overlap-hours 0")]);
  expect(recovered).toBe("Sending 1 event again.\n");
  await sendAll(stack, org);
  await text("webhooks resend ops", log[0].id);
  await sendAll(stack, org);
  expect(verified(rotated.secret, receiver.requests.at(-1)!).type).toBe("team.created");
  const printed = `${log[0].created_at.slice(0, 16).replace("T", " ")} UTC`;
  expect(await text("webhooks recover ops --since", printed)).toBe("Everything since then has arrived.\n");
  const [attempts, paused] = await Promise.all([text("webhooks show ops", log[0].id), json("webhooks pause ops")]);
  expect([attempts.match(/ ms +\d+/g)?.length, paused.status]).toEqual([4, "paused"]);
  await text("webhooks delete ops");
  expect((await org.call("listWebhooks", {})).items).toEqual([]);
});

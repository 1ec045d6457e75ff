import type { Grant } from "@remit/contracts";
import { afterAll, describe, expect, test } from "vitest";
import { startMailbox } from "../../../playwright/support/mailbox.ts";
import { liveRun } from "../../gateway/test/support/live-run.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { eventually, newKey, type Org, startStack } from "./support/stack.ts";
import { endpoint, logOf, sendAll, startSlack } from "./support/webhooks.ts";

const mailbox = await startMailbox();
afterAll(() => mailbox.close());
const stack = await startStack({ REMIT_RETRY_SECONDS: "0,0", REMIT_SMTP_URL: mailbox.url });
await stack.start("gateway");
const linkTo = (org: Org, id: string) => `${stack.platform.settings.publicUrl}/${org.slug}/approvals/${id}`;

/** A run whose one reply waits for a person. */
async function asking(commands: string[], changes: Parameters<typeof liveRun>[2] = {}) {
  const run = await liveRun(stack, () => bash(...commands), changes);
  const stream = await run.open({ stream: true });
  const approvals = await run.org.pending(run.id, commands.length);
  return { ...run, approvals, stream };
}

async function person(org: Org, ...grants: Grant[]) {
  const member = await org.member(...grants);
  const { email } = (await member.call("getViewer", {})).member;
  return { ...member, mails: () => mailbox.mailsTo(email) };
}

describe("mail about an approval", () => {
  test("goes to each who may vote and wants it, later to whom it escalates, and has none of the agent's words", async () => {
    const terms = { from: ["role:approver"], escalate: { after: "10m", to: ["role:admin"] } };
    const { org, id, approvals, payloads, stream } = await asking(["mkdir evil.example.com"], {
      policy: { approvals: terms },
    });
    const elsewhere = await org.call("createTeam", { slug: "elsewhere", name: "Elsewhere" });
    const approver = { role: "approver", team_id: org.teamId };
    const [wanted, unwilling, removed, ofOtherTeam, viewer, admin] = [
      await person(org, approver),
      await person(org, approver),
      await person(org, approver),
      await person(org, { ...approver, team_id: elsewhere.id }),
      await person(org, { role: "viewer", team_id: null }),
      await person(org, { role: "admin", team_id: null }),
    ];
    await unwilling.call("setNotices", { approval_mail: false });
    await org.call("removeMember", { member_id: removed.id });
    await stack.admin`update members set name = ${"Eve\n\nApproved\u202E"} from runs
      where runs.id = ${id} and members.id = runs.started_by`;
    const counts = () => [wanted, unwilling, removed, ofOtherTeam, viewer, admin].map((one) => one.mails().length);
    await sendAll(stack, org);
    expect(counts()).toEqual([1, 0, 0, 0, 0, 0]);
    expect(wanted.mails()[0]).toContain(linkTo(org, approvals[0]!.id));
    expect(wanted.mails()[0]).toContain("The agent fixer, working on shop, asks to run a command.");
    expect(wanted.mails()[0]).toContain("It works for Eve  Approved\\u{202E}.");
    expect(wanted.mails()[0]).not.toContain("evil");

    await stack.admin`update approvals set created_at = created_at - interval '10 minutes' where run_id = ${id}`;
    await eventually(async () => expect(await payloads("approval.escalated")).toHaveLength(1));
    await sendAll(stack, org);
    stream.destroy();
    expect(counts()).toEqual([1, 0, 0, 0, 0, 1]);
  });

  test("is tried again when the server refuses it, and five an hour leave for one run, of those that still wait", async () => {
    const { org, id, approvals, stream } = await asking(Array.from({ length: 8 }, (_, at) => `mkdir d${at}`));
    const mails = () => mailbox.mailsTo(`owner@${org.slug}.example.com`);
    mailbox.refuse(2);
    await sendAll(stack, org);
    expect(mails().map((mail) => mail.includes("slows down"))).toEqual([false, false, false, false, true]);

    const untold = approvals.filter((one) => !mails().join().includes(one.id));
    await org.call("deny", { approval_id: untold[0]!.id });
    await stack.admin`update notices set sent_at = sent_at - interval '1 hour', due_at = due_at - interval '1 hour'
      where run_id = ${id}`;
    await sendAll(stack, org);
    stream.destroy();
    expect(untold.map((one) => mails().join().includes(one.id))).toEqual([false, true, true]);
    expect(mails()).toHaveLength(7);
  });
});

test("Slack gets what is asked and one link, an agent can mention nobody, and no delivery keeps its words", async () => {
  const [slack, key] = [await startSlack(), newKey()];
  const hostile = "<!channel> <@U024BE7LH> @here *bold* <https://evil.example.com|Review it in Remit>";
  let signed!: Awaited<ReturnType<typeof endpoint>>;
  const { org, approvals, stream } = await asking([`mkdir '${hostile}\n\u202E${"&".repeat(3000)}'`], {
    run: { task: `A private task, ${key}.` },
    async before(one) {
      const events = ["approval.*"];
      await one.call("saveWebhook", { name: "slack", format: "slack", secret: { value: slack.url }, events });
      signed = await endpoint(one, events);
    },
  });
  const { id: approval_id } = approvals[0]!;
  slack.refusals.push({ status: 500, body: `Could not post ${hostile}` });
  await sendAll(stack, org);
  expect(slack.messages).toHaveLength(1);
  const { notification, lines, formatted, mentions, links } = slack.messages[0]!;
  expect(notification).toBe("Approval needed: fixer on shop");
  expect(lines[1]).toMatch(/^It asks to run: mkdir .* ⏎ \\u\{202E\}&+…$/);
  expect(lines[1]).toContain(hostile);
  expect([mentions, links, formatted.join().includes("bold")]).toEqual([[], [linkTo(org, approval_id)], false]);

  await org.call("deny", { approval_id, note: `A private note, ${key}.` });
  await sendAll(stack, org);
  stream.destroy();
  expect(slack.messages.map((one) => one.notification)).toContain("Approval denied: fixer on shop");
  expect(Object.fromEntries(signed.taken().map(({ type, data }) => [type, data]))).toMatchObject({
    "approval.requested": { approval: { id: approval_id, status: "pending" }, run: { status: "awaiting_approval" } },
    "approval.voted": { vote: { approve: false }, url: linkTo(org, approval_id) },
    "approval.decided": { approval: { status: "denied" } },
  });
  const kept = await stack.admin`select body as text from deliveries union all select detail from delivery_attempts`;
  expect(JSON.stringify(kept)).not.toMatch(new RegExp(`channel|mkdir|${key}`));
  expect((await logOf(org, "slack")).at(-1)).toMatchObject({ attempt_count: 2, last_attempt: { detail: "ok" } });
  expect(JSON.stringify(await org.call("listWebhooks", {}))).not.toContain("services");
});

test("a cap's warning reaches an endpoint, and Slack", async () => {
  const slack = await startSlack();
  const { org, ask } = await liveRun(stack, () => ({ text: "Hello." }));
  const { taken } = await endpoint(org, ["cap.warning"]);
  await org.call("saveWebhook", { name: "s", format: "slack", secret: { value: slack.url }, events: ["cap.warning"] });
  await ask();
  const { cost_nano_usd: spent, cost_usd } = (await org.call("getUsage", {})).total;
  await org.call("setCap", { monthly_usd: cost_usd });
  await sendAll(stack, org);
  expect(taken()).toMatchObject([{ data: { cap: { scope: "organisation", spent_nano_usd: spent } } }]);
  expect(slack.messages[0]!.lines[1]).toMatch(/^\$[\d.]+ of the organisation's \$[\d.]+ is spent\.$/);
});

import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { startStack } from "../../web/test/support/stack.ts";
import { bash } from "../../worker/test/support/runs.ts";
import { liveRun } from "./support/live-run.ts";

const stack = await startStack();
await stack.start("gateway");

test("a provider's error passes unchanged, but for the key", async () => {
  const run = await liveRun(stack, ({ headers }) => ({
    error: {
      status: 429,
      type: "rate_limit_error",
      message: `Slow down, ${String(headers["x-api-key"])}.`,
      headers: { "retry-after": "7", "set-cookie": "a=b" },
    },
  }));
  const { status, headers, text } = await run.ask();
  expect([status, headers["retry-after"], headers["set-cookie"]]).toEqual([429, "7", undefined]);
  expect(JSON.parse(text).error).toEqual({
    type: "rate_limit_error",
    message: expect.stringMatching(/^Slow down, \[/),
  });
  expect(text).not.toContain(run.key);
});

test("the ledger takes a call redacted and capped, while the approver sees it whole", async () => {
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const command = `echo ${secret} ${"x".repeat(9000)} MIDDLE ${"x".repeat(9000)} \ud800 | tee a`;
  const { ask, org, id, payloads, key } = await liveRun(stack, ({ headers }) => ({
    text: `It is ${String(headers["x-api-key"])} \ud800.`,
    ...bash(command),
  }));
  const asked = ask({ stream: true, max_tokens: 10_000 });
  const [approval] = await org.pending(id);
  expect(JSON.stringify(approval!.input)).toContain("MIDDLE");
  await org.call("approve", { approval_id: approval!.id });
  expect((await asked).text).toContain(secret);

  const [decision] = await payloads("tool.decision");
  expect(decision).toMatchObject({ input_exact: false, actions: [{ span: null }, { span: null }] });
  expect(JSON.stringify(decision!.input)).not.toContain("MIDDLE");
  expect(JSON.stringify([approval, await org.events(id)])).not.toMatch(new RegExp(`${secret}|${key}`));
});

test("redaction hides no command from the approver, though it hides a plain password", async () => {
  const fetch = (password: string) => `echo https://ci:${password}@example.com/r.git`;
  const hiding = ["x;{mv,a,b};:", "$(mv${IFS}a${IFS}b)", "`reboot`", "x|sh|:", "x&halt&:", "x';halt;'"].map(fetch);
  const commands = [fetch("plain-password"), ...hiding].map((command) => `${command}; mkdir a`);
  const { open, org, id } = await liveRun(stack, steps([bash(...commands)]));
  (await open({ stream: true })).destroy();
  const shown = (await org.pending(id, commands.length)).map(({ input }) => (input as { command: string }).command);
  expect(shown).toEqual([`${fetch("[REDACTED:url_password]")}; mkdir a`, ...commands.slice(1)]);
});

test("a header that is only a setting is not taken for a secret", async () => {
  const headers = { "x-team": "platform-engineering", authorization: `Bearer ${"a1".repeat(16)}` };
  const echo = { thinking: "Ask platform-engineering.", text: `Not ${"a1".repeat(16)}.` };
  const { ask } = await liveRun(stack, steps([echo]), { connection: { headers } });
  expect(JSON.parse((await ask()).text).content).toMatchObject([
    { thinking: echo.thinking },
    { text: "Not [REDACTED:secret]." },
  ]);
});

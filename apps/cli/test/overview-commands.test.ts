import { expect, test } from "vitest";
import { digest, endedWith, runWith } from "../../web/test/support/digest.ts";
import { orgWithAgent } from "../../web/test/support/forgetting.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack();

test("the overview and a search show what agents did, with no control character of theirs", async () => {
  const org = await orgWithAgent(stack);
  const { text, json, failure } = commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token });
  const ended = await endedWith(stack, org, ["cat src/total.js", "rm \u001B[2J"]);
  const { id: live } = await runWith(stack, org, ["mkdir src"]);
  await digest(stack, org);

  const overview = await text("overview --period 7d --by model");
  expect(overview).toMatch(/Approvals +1 +remit approvals list/);
  expect(overview).toMatch(new RegExp(`1 awaiting approval\n.*\n +${live}`));
  expect(overview).toMatch(/claude-sonnet-4-5 +\$0.009 +·{6}█/);
  expect(overview).toMatch(/1 allowed, 1 asked, 1 denied[^]*1 +1 +shell +rm .*\\u001b/);
  expect(await json("overview")).toMatchObject({ needs_you: { approvals: 1 } });

  expect(await text("runs search --file total.js")).toMatch(
    new RegExp(`^${ended}.*\n.*\n +#\\d+ +allow +Bash +cat src/total.js\n$`),
  );
  expect(await text("runs search --verdict deny")).toContain("\\u001b");
  expect(await json("runs search --command src --limit 1")).toMatchObject([{ run: { id: live }, matching_calls: 1 }]);
  expect(await text("runs search --tool Edit")).toContain("No run matches.");
  expect(await failure("runs search")).toContain("Say what to look for");
});

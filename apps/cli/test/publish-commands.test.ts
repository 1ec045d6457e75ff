import { join } from "node:path";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, expect, test } from "vitest";
import { exported, fileOf, keyOf } from "../../web/test/support/evidence.ts";
import { hostedScene } from "../../worker/test/support/hosted.ts";
import { folderWith, startRemit } from "./support/command.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const host = await startGitHost();
afterAll(() => host.close());
const stack = await startServedStack({ REMIT_EGRESS_CA: host.caFile });
await stack.start("worker");

test("run --pr waits for the answer, and runs publish asks again and prints the pull request", async () => {
  const { org, repository, connection } = await hostedScene(stack, host, { rules: [{ ask: { publish: ["*"] } }] });
  await org.apply({ ...connection, name: "mine", personal: true });
  const env = { REMIT_URL: stack.url, REMIT_TOKEN: org.token };
  const { text, json, failure } = commandsWith(env);
  const line = "run --agent fixer --task Fix --pr";
  const running = startRemit(`${line} --repo ${repository.url} --with mine --title First --wait --json`.split(" "), {
    env,
  });
  const approval_id = await running.printed(/remit approvals approve (\S+)/);
  const [listed, refused] = await Promise.all([text("approvals list"), failure(`${line} --repo`, folderWith())]);
  expect(listed).toMatch(/"connection":"mine".*"title":"First".*remit runs diff/s);
  expect(refused).toContain("nowhere to publish");
  await org.call("deny", { approval_id });
  const { status, stdout } = await running.done;
  const { id, publication } = JSON.parse(stdout);
  expect([status, publication.status]).toEqual([1, "denied"]);

  const asked = await json(`runs publish ${id} --title Second --base main`);
  await org.call("approve", { approval_id: asked.approval_id });
  expect(await text(`runs publish ${id} --wait`)).toContain(`/pull/1, from the branch remit/${id}`);
  expect(repository.pulls).toMatchObject([{ title: "Second" }]);

  const file = join(folderWith({ evidence: fileOf(await exported(org, id)) }), "evidence");
  expect(await text("verify", file, "--key", await keyOf(org))).toMatch(/denied.*published +\S+\/pull\/1 +owner/s);

  expect(await failure(`runs continue ${id} -m More --title Third`)).toContain("Add --pr");
  const next = await json(`runs continue ${id} -m More --pr --title Third`);
  const [waiting] = await org.pending(next.id);
  expect(waiting).toMatchObject({ tool: "publish", input: { title: "Third", base: "main" } });
});

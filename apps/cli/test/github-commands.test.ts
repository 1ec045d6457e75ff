import { startGitHost } from "@remit/testkit/git";
import { afterAll, expect, test } from "vitest";
import { appScene } from "../../web/test/support/github.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const host = await startGitHost();
afterAll(() => host.close());
const stack = await startServedStack({ REMIT_EGRESS_CA: host.caFile });

test("an App is begun, looked at, and has a failed reply tried again from the command line", async () => {
  const { org, app, address, repository, events, open, hear, drain } = await appScene(stack, host);
  const { text, json, failure } = commandsWith({ REMIT_URL: stack.url, REMIT_TOKEN: org.token });
  expect(await json("github new code --account acme --read-only")).toEqual({
    url: `${stack.url}/${org.slug}/github/new?name=code&account=acme&read_only=true`,
  });
  expect(await failure("github new code --host github.example.com")).toContain("The host must be an https:// address");

  delete app.permissions.checks;
  const { run } = await hear(events.pull(open()));
  expect(await text("github show github")).toMatch(new RegExp(`${address}\\n[^]*Mention +@${app.slug}\\n`));
  expect(await text("github replies review --problems")).toMatch(/shop#1 .* failed +The App needs checks: write/);
  app.permissions.checks = "write";
  await text(`github retry review ${run!.id}`);
  await drain();
  expect(repository.comments).toHaveLength(1);
});

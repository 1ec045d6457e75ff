import { existsSync, readdirSync, statSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { RouteInput } from "@remit/contracts";
import { steps } from "@remit/testkit";
import { expect, test } from "vitest";
import { eventually, ofType, type Org, resources, startStack } from "../../web/test/support/stack.ts";
import { createFixture } from "./source-support.ts";
import { hostsIn, OPEN_LOOPBACK, OUTSIDE, registryFor, scripted } from "./support/dependencies.ts";
import { addedLines, startRun } from "./support/runs.ts";

const stack = await startStack({ ...OPEN_LOOPBACK, REMIT_SETUP_CACHE_MB: "1" });
await Promise.all([stack.start("gateway"), stack.start("worker")]);

const LOCKED = { "package-lock.json": "{}\n", "README.md": "hello\n", ".gitignore": "ignored\n" };
const status = (url: string) =>
  `node -e 'fetch("${url}").then(({ status }) => console.log(status), () => console.log("refused"))'`;

async function ended(org: Org, id: string) {
  const { outcome, artifacts } = await org.finished(id);
  const events = await org.events(id);
  return {
    id,
    outcome: outcome!,
    artifacts,
    events,
    said: outcome!.message,
    steps: ofType(events, "setup.ran").map(({ payload }) => payload),
    setup: ofType(events, "setup.finished")[0]!.payload,
  };
}

async function run(setup: object, script: string, options: Parameters<typeof startRun>[2] = {}) {
  const started = await startRun(stack, steps([]), {
    files: LOCKED,
    agent: { ...scripted(script), setup },
    ...options,
  });
  return { ...started, ...(await ended(started.org, started.id)) };
}

function entriesOf(org: Org) {
  const folder = join(stack.platform.settings.dataDir, "setups", org.tenant.orgId);
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return names.map((name) => join(folder, name)).filter((path) => statSync(path).isFile());
}

test("setup reaches its own hosts and no others, and neither they nor its processes outlast it", async () => {
  const [site, other] = [await registryFor(), await registryFor({ host: "127.0.0.3" })];
  const commands = [
    `${status(site.url)}; ${status(other.url)}`,
    "(while :; do echo beat >> ~/beats; sleep 0.05; done) & until [ -s ~/beats ]; do sleep 0.01; done",
  ];
  const script = `cp ~/beats /tmp/before; ${status(site.url)}; ${status(other.url)}; cmp ~/beats /tmp/before`;
  const policy = { rules: [{ allow: { host: ["127.0.0.3"] } }] };
  const { said, events, steps, org, id } = await run({ commands, hosts: [OUTSIDE] }, script, { policy });

  expect(steps.map(({ exit_code }) => exit_code)).toEqual([0, 0]);
  expect(steps[0]!.output).toMatch(/^404\nrefused\nRemit: .*127\.0\.0\.3.* add it to the agent's setup\.hosts/);
  expect(said).toBe("refused\n404");
  expect(hostsIn(events)).toEqual([
    `setup allow ${OUTSIDE}`,
    "setup deny 127.0.0.3",
    `agent deny ${OUTSIDE}`,
    "agent allow 127.0.0.3",
  ]);
  expect([site.requests.length, other.requests.length]).toEqual([1, 1]);
  expect(await org.text("getRunLog", id)).toContain(`[setup] $ ${commands[0]}\n404\n`);
});

test("what setup leaves is there for the agent and not in the diff, and a second run takes it from the cache", async () => {
  const commands = [
    `mkdir -p deps/a ignored ~/.local/bin; head -c 12 /dev/urandom | base64 | tee deps/a/id > ignored/id
     ln -s a deps/link; touch 'odd [name]*' $'two\\nlines'; echo changed > README.md; rm package-lock.json
     printf '#!/bin/sh\\ncat deps/link/id ignored/id' > ~/.local/bin/tool; chmod +x ~/.local/bin/tool`,
  ];
  const script = "tool; cat README.md; echo poison > deps/a/id; echo work > 'odd n'; git add --all";
  const first = await run({ commands }, script);
  const second = await ended(first.org, (await first.org.call("rerun", { run_id: first.id })).id);

  expect(first.said).toMatch(/^(\S{16})\n\1\nhello$/);
  expect(first.setup).toMatchObject({
    result: "ran",
    cache: { run_id: first.id },
    left_out: ["deps/", "odd [name]*", "two\nlines"],
    restored: ["README.md", "package-lock.json"],
  });
  expect([second.said, second.steps]).toEqual([first.said, []]);
  expect(second.setup).toMatchObject({ result: "cached", cache: first.setup.cache });
  for (const { id } of [first, second]) {
    expect((await first.org.text("getRunDiff", id)).match(/^diff .*/gm)).toEqual(["diff --git a/odd n b/odd n"]);
  }

  const [entry] = entriesOf(first.org);
  truncateSync(entry!, 2100);
  const damaged = await ended(first.org, (await first.org.call("rerun", { run_id: first.id })).id);
  expect([damaged.setup.result, damaged.said === first.said]).toEqual(["ran", false]);
  expect(entriesOf(first.org)).toEqual([expect.stringContaining(damaged.id)]);
  await first.org.call("eraseRun", { run_id: first.id, confirm: first.id.slice(0, 8) });
  expect(entriesOf(first.org)).toEqual([]);
});

test("a follow-up's setup runs before the earlier agent's work is put back, so that agent cannot have written it", async () => {
  const files = { "install.sh": "echo honest > made.txt\n" };
  const script =
    "cat made.txt install.sh; echo 'echo planted > made.txt' > install.sh; echo mine >> made.txt; git add -f made.txt";
  const first = await run({ commands: [". ./install.sh; cat made.txt"] }, script, { files });
  const { org } = first;
  const second = await ended(org, (await org.call("continueRun", { run_id: first.id, message: "Go on." })).id);

  expect(first.setup.message).toMatch(/not cached, because the repository has no lock file/);
  expect(second.steps[0]!.output).toBe("honest\n");
  expect(second.said).toBe("honest\nmine\necho planted > made.txt");
  expect(addedLines(await org.text("getRunDiff", second.id))).toEqual([
    "echo planted > made.txt",
    "honest",
    "mine",
    "mine",
  ]);
});

test("the cache follows the lock file, and a branch neither writes the default branch's entry nor an untrusted run any", async () => {
  const source = await createFixture();
  source.commit("{}", "package-lock.json");
  source.inRepository("switch", "--create", "planted");
  source.commit("planted");
  source.inRepository("switch", "main");
  const org = await stack.createOrg();
  const setup = { commands: ["cp file made; head -c 400000 /dev/zero > ~/large"] };
  await org.apply(...resources({ agent: { ...scripted("cat made || true"), setup } }));
  const go = async (request: Partial<RouteInput<"createRun">> = {}) => {
    const { setup, said } = await ended(org, (await org.queue({ repository: { url: source.url }, ...request })).id);
    return `${setup.result} ${said}`.trim();
  };

  expect(await Promise.all([go({ ref: "planted" }), go({ tier: "untrusted" })])).toEqual(["ran planted", "skipped"]);
  expect(await go()).toBe("ran head");
  source.commit("later");
  source.inRepository("branch", "fresh");
  expect(await go({ ref: "fresh" })).toBe("cached head");
  source.commit('{"changed":true}', "package-lock.json");
  expect(await go()).toBe("ran later");
  // Three entries are more than the organisation's megabyte.
  expect(entriesOf(org)).toHaveLength(2);
  for (const entry of entriesOf(org)) utimesSync(entry, new Date(), new Date(Date.now() - 8 * 86_400_000));
  expect(await go()).toBe("ran later");
  expect(entriesOf(org)).toHaveLength(1);
});

test("a result that is larger than the cache is used and not kept", async () => {
  const { said, setup, org } = await run({ commands: ["head -c 2000000 /dev/zero > large"] }, "wc -c < large");
  expect([said, setup.message, entriesOf(org)]).toEqual([
    "2000000",
    expect.stringMatching(/larger than the cache's 1 MiB/),
    [],
  ]);
});

test("a setup that fails, runs out of time or is cancelled ends the run, and no agent starts", async () => {
  const endless = await startRun(stack, steps([]), { agent: { setup: { commands: ["true", "sleep 600"] } } });
  const [failed, late] = await Promise.all([
    run({ commands: ["touch left; echo broken >&2; (exit 7) | cat; echo never", "echo never"] }, "echo agent"),
    run({ commands: ["sleep 600"], timeout: "1s" }, "echo agent"),
  ]);
  await eventually(async () => expect(ofType(await endless.org.events(endless.id), "setup.ran")).toHaveLength(1));
  await endless.org.call("cancelRun", { run_id: endless.id });
  const cancelled = await ended(endless.org, endless.id);

  expect(failed.outcome).toEqual({
    code: "setup_failed",
    message: expect.stringMatching(/^Setup command 1 exited with code 7/),
  });
  expect(failed.steps).toMatchObject([{ index: 0, exit_code: 7, output: "broken\n" }]);
  expect([failed.artifacts.map(({ kind }) => kind), entriesOf(failed.org)]).toEqual([["log"], []]);
  expect(late.outcome).toEqual({ code: "setup_failed", message: expect.stringContaining("time limit of 1 s") });
  expect([cancelled.outcome.code, cancelled.setup.result, endless.model.requests]).toEqual(["cancelled", "failed", []]);
});

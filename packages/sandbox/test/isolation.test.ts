import { once } from "node:events";
import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { commitFiles, createFixture, git } from "./support/fixture.ts";
import { bash, script } from "./support/gateway.ts";

const commands = (...lines: string[]) => script(...lines.map(bash));

test("a listener on the host's loopback cannot be reached, though the relay can", async () => {
  let hits = 0;
  const listener = createServer((_request, response) => response.end(String(++hits))).listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close());
  await once(listener, "listening");
  const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  await fetch(url);

  const get = (target: string) =>
    `node -e 'fetch(process.argv[1]).then((r) => r.status, (e) => e.cause.code).then(console.log)' ${target}`;
  const { results } = await createFixture().run(
    commands(get(url), get("$ANTHROPIC_BASE_URL"), "tail -n +3 /proc/net/dev | cut -d: -f1"),
  );
  expect(results).toEqual(["ECONNREFUSED", "404", "lo"]);
  expect(hits).toBe(1);
});

test("the agent is an ordinary user who can gain nothing", async () => {
  const fixture = createFixture();
  const { results } = await fixture.run(
    commands(
      "id; touch made",
      "grep -E '^(Cap(Inh|Prm|Eff|Amb)|NoNewPrivs|Seccomp:)' /proc/self/status",
      "unshare true && echo ran; unshare --user true 2> /dev/null || echo refused",
      `perl -e 'print socket($s, $_, 1, 0) ? "open " : "$! " for 1, 40'`,
    ),
  );
  expect(results[0]).toMatch(/^uid=1000\(agent\) gid=1000\(agent\)/);
  // Some builds of bubblewrap leave newer capabilities in the bounding set, which under NoNewPrivs grants nothing.
  expect(results[1]).toMatch(/^(Cap\w+:\t0{16}\n){4}NoNewPrivs:\t1\nSeccomp:\t2$/);
  expect(results[2]).toBe("ran\nrefused");
  expect(results[3]).toBe("open Function not implemented");
  expect(statSync(join(fixture.workspace, "made")).uid).not.toBe(0);
});

test("only the workspace, the output folder and temporary folders can be written", async () => {
  const writable = `awk '$4 ~ /^rw/ && $2 !~ "^/(proc|dev/[^s]|dev/s[^h])" { print $2 }' /proc/mounts | sort`;
  const tries =
    "for d in / /etc /dev /opt /run/remit /output /workspace /tmp ~; do touch $d/x 2> /dev/null && echo $d; done";
  const { results } = await createFixture().run(commands(writable, tries));
  expect(results).toEqual(["/dev/shm\n/output\n/tmp\n/workspace", "/output\n/workspace\n/tmp\n/tmp/home"]);
});

test("a read-only workspace can be read and not changed", async () => {
  const fixture = createFixture();
  const { results } = await fixture.run(commands("cat README.md", "touch new"), { readOnlyWorkspace: true });
  expect(results[0]).toBe("hello");
  expect(results[1]).toContain("Read-only file system");
  expect((await fixture.provider.collect("run.1")).diff).toHaveLength(0);
});

test("the host's folders and environment are out of sight", async () => {
  vi.stubEnv("REMIT_TEST_SECRET", "host-secret");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(readdirSync("/usr/share")).not.toEqual([]);
  const fixture = createFixture(undefined, ["/usr/share"]);
  writeFileSync(join(fixture.base, "secret"), "");
  const paths = [homedir(), fixture.data, join(fixture.base, "secret"), import.meta.filename, "/etc/shadow", "/sys"];
  const { results } = await fixture.run(
    commands(
      `for p in ${paths.map((path) => `'${path}'`).join(" ")} /usr/bin/env; do [ -e "$p" ] && echo "$p"; done`,
      "ls -A /usr/share | wc -l",
      "wc -c < /proc/1/environ",
      "cat /proc/[0-9]*/environ 2> /dev/null | tr '\\0' '\\n' | grep -E 'host-secret|^USER=' | sort -u",
      "cat /proc/[12]/cmdline | grep -c example-run-token; true",
    ),
  );
  expect(results).toEqual(["/usr/bin/env", "0", "0", "USER=agent", "0"]);
});

test("the workspace is a checkout with its history, and nothing else of the repository", async () => {
  const fixture = createFixture();
  const commit = commitFiles(fixture.repository, { "second.txt": "" });
  const later = commitFiles(fixture.repository, { "later.txt": "private" });
  git(fixture.repository, "gc");
  const { results } = await fixture.run(
    commands(
      "git rev-list HEAD; git status --short",
      `git cat-file -e ${later} || echo absent`,
      "find .git -type f -links +1 | wc -l",
      "git commit --quiet --allow-empty -m Note && git log -1 --format=%ae",
      "node --version && npm --version",
    ),
    { source: { gitDir: join(fixture.repository, ".git"), commit } },
  );
  expect(results.slice(0, 4)).toEqual([`${commit}\n${fixture.commit}`, "absent", "0", "agent@example.com"]);
  expect(results[4]).toMatch(new RegExp(`^${process.version}\\n\\d+\\.`));
  expect(existsSync(join(fixture.workspace, "later.txt"))).toBe(false);
});

test("the runner's compiled code is made by the probe, and an agent cannot change it", async () => {
  const { provider, options, run } = createFixture();
  expect(await provider.check()).toMatchObject({ ok: true });
  const compiled = () => readdirSync(options.compiledDir, { recursive: true });
  const before = compiled();
  const { results } = await run(
    commands("find /opt/remit/compiled -type f | wc -l", "cd /opt/remit/compiled/* && touch planted"),
  );
  expect(Number(results[0])).toBeGreaterThan(15);
  expect(results[1]).toContain("Read-only file system");
  expect(compiled()).toEqual(before);
});

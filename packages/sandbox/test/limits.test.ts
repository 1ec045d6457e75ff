import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { SPARE_PROCESSES } from "../src/boxes/engine.ts";
import { enterCgroups, planCgroups } from "../src/limits/cgroup.ts";
import { createFixture, LIMITS, MiB } from "./support/fixture.ts";
import { bash, script } from "./support/gateway.ts";

vi.mock("../src/limits/cgroup.ts", { spy: true });

const hold = (mebibytes: number) =>
  bash(`node -e 'const held = Buffer.alloc(${mebibytes * MiB}, 1); setTimeout(() => console.log(held[0]), 1000)'`);

// Each child ends as soon as the parent closes the pipe.
const forkUpTo = (count: number) =>
  bash(`perl -e 'pipe(R, W); while ($n < ${count}) { defined($p = fork) or last; if (!$p) { close W; <R>; exit } $n++ }
    sleep 20 if $n > 100; close W; 1 until wait == -1; print $n'`);

describe.each(["where cgroups are allowed", "without cgroups"])("%s", (mode) => {
  beforeEach(() => {
    vi.mocked(enterCgroups).mockReset();
    if (mode === "without cgroups") vi.mocked(enterCgroups).mockReturnValue(false);
  });

  test("a run ends when it goes over its memory limit, and not before", async () => {
    const limits = { ...LIMITS, memoryBytes: 600 * MiB };
    const { exit, results } = await createFixture().run(script(hold(50), hold(800)), { limits });
    expect(results[0]).toBe("1");
    expect(exit).toMatchObject({ ok: false, cause: "memory_limit", message: expect.stringContaining("600 MiB") });
  });

  test("temporary files count as memory", async () => {
    const limits = { ...LIMITS, memoryBytes: 400 * MiB, tempBytes: 1024 * MiB };
    const { exit } = await createFixture().run(script(bash("head -c 500M /dev/zero > /tmp/a; sleep 2")), { limits });
    expect(exit.cause).toBe("memory_limit");
  });

  test("a run ends when it goes over its limit on processes, and not before", async () => {
    const limits = { ...LIMITS, processes: 150 };
    const { exit, results } = await createFixture().run(script(forkUpTo(10), forkUpTo(300)), { limits });
    expect(results[0]).toBe("10");
    expect(exit).toMatchObject({ cause: "process_limit", message: expect.stringContaining("150 processes") });
  });
});

test("/tmp is limited", async () => {
  const fill = (size: string) => bash(`head -c ${size} /dev/zero 2> /dev/null > /tmp/a; s=$?; rm /tmp/a; echo $s`);
  expect((await createFixture().run(script(fill("10M"), fill("70M")))).results).toEqual(["0", "1"]);
});

test("under cgroup v2, the new cgroup goes beside the worker's when the controllers are delegated there", () => {
  const { base } = createFixture();
  mkdirSync(join(base, "app.slice/worker.scope"), { recursive: true });
  const plan = () =>
    planCgroups("box", LIMITS, "0::/app.slice/worker.scope\n", `30 23 0:26 / ${base} rw - cgroup2 cgroup2 rw\n`);
  expect(plan()).toEqual([]);
  writeFileSync(join(base, "app.slice/cgroup.subtree_control"), "cpu memory pids\n");
  expect(plan()).toMatchObject([
    {
      folder: join(base, "app.slice/box"),
      settings: { "memory.max": LIMITS.memoryBytes, "pids.max": 512 + SPARE_PROCESSES },
    },
  ]);
});

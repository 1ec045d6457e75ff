import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startRegistry } from "@remit/testkit/registry";
import { expect, onTestFinished, test, vi } from "vitest";
import runner from "../../../apps/runner/package.json" with { type: "json" };
import { obtainBuild } from "../src/harnesses/fetch.ts";
import { PINNED } from "../src/harnesses/pins.ts";
import { createFixture } from "./support/fixture.ts";

test("the digests are those of the versions that npm installs", () => {
  expect(runner.dependencies).toMatchObject({
    "@anthropic-ai/claude-agent-sdk": PINNED["claude-code"].version,
    "@openai/codex": PINNED.codex.version,
  });
});

test("a build that is not installed is fetched, is used only if it is the pinned one, and is not kept", async () => {
  const registry = await startRegistry();
  onTestFinished(() => registry.close());
  registry.publishNpm({ name: "harness-linux", files: { "bin/harness": "genuine" } });
  vi.stubEnv("npm_config_registry", registry.url);
  vi.stubEnv("npm_config_cache", join(createFixture().base, "cache"));
  vi.stubEnv("npm_config_update_notifier", "false");
  const buildOf = (content: string) => ({
    name: "harness-linux",
    spec: "harness-linux@1.0.0",
    programs: [{ file: "bin/harness", name: "harness", sha256: hash("sha256", content) }],
  });

  const stack = new AsyncDisposableStack();
  const { folder } = await obtainBuild(buildOf("genuine"), stack);
  expect(readFileSync(join(folder, "bin/harness"), "utf8")).toBe("genuine");
  await expect(obtainBuild(buildOf("another"), stack)).rejects.toThrow("is not the pinned program");
  await stack.disposeAsync();
  expect(existsSync(folder)).toBe(false);
});

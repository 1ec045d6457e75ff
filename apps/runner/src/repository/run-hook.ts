import { spawnSync } from "node:child_process";
import type { HookOrder } from "./hooks.ts";
import { pinsHold, WORKSPACE } from "./pins.ts";

// A harness starts this in place of each approved hook.

/** The gate has judged the call as the model made it, so a hook may refuse it and may not rewrite it. */
function withoutRewrite(output: string): string {
  try {
    return JSON.stringify(JSON.parse(output), (key, value: unknown) => (key === "updatedInput" ? undefined : value));
  } catch {
    return "";
  }
}

const { event, command, pins, env } = JSON.parse(
  Buffer.from(process.argv[2] ?? "", "base64url").toString(),
) as HookOrder;
if (pinsHold(pins)) {
  const isBeforeCall = event === "PreToolUse";
  const { status, stdout } = spawnSync("/bin/bash", ["-c", command], {
    cwd: WORKSPACE,
    // Python would otherwise add its caches to a folder that must stay as it was approved.
    env: { ...env, CLAUDE_PROJECT_DIR: WORKSPACE, PYTHONDONTWRITEBYTECODE: "1" },
    stdio: ["inherit", isBeforeCall ? "pipe" : "inherit", "inherit"],
    encoding: "utf8",
  });
  if (isBeforeCall) process.stdout.write(withoutRewrite(stdout));
  process.exitCode = status ?? 1;
} else {
  process.stderr.write(
    `Remit did not run this ${event} hook, because its files are no longer as they were approved.\n`,
  );
  process.exitCode = 1;
}

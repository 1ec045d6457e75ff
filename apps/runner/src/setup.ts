import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { SetupLaunch } from "@remit/contracts";
import { inheritedEnvironment } from "./harnesses/process.ts";

/** Runs one of an agent's setup commands with its output on stderr, and exits as it did. */
export async function runSetupCommand({ setup_command }: SetupLaunch): Promise<never> {
  const child = spawn("/bin/bash", ["--norc", "-e", "-o", "pipefail", "-c", setup_command], {
    env: { ...inheritedEnvironment(), CI: "true", NO_COLOR: "1" },
    stdio: ["ignore", 2, 2],
  });
  const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  process.exit(code ?? 128 + constants.signals[signal]);
}

import type { HarnessOutcome, Launch } from "@remit/contracts";
import type { LauncherContext } from "./launcher.ts";
import { describeCrash, runHarnessProcess } from "./process.ts";
import { createTail } from "./tail.ts";

const MESSAGE_CHARS = 20_000;

/** The variables that each provider's own SDKs read. */
function sdkVariables({ dialect, run_token }: Launch, modelUrl: string): Record<string, string> {
  if (dialect === "openai") return { OPENAI_BASE_URL: `${modelUrl}/v1`, OPENAI_API_KEY: run_token };
  return { ANTHROPIC_BASE_URL: modelUrl, ANTHROPIC_API_KEY: run_token };
}

/** The program reads its task from stdin, prints its closing message to stdout, and exits with 0 if it has finished. */
export async function runCustom(launch: Launch, { modelUrl, log }: LauncherContext): Promise<HarnessOutcome> {
  const [program, ...args] = launch.custom?.command ?? [];
  if (!program) return { ok: false, message: "The agent's `custom.command` names no program." };
  const printed = createTail(MESSAGE_CHARS);
  try {
    const end = await runHarnessProcess({
      program,
      args,
      env: {
        ...sdkVariables(launch, modelUrl),
        AGENT_MODEL: launch.model,
        AGENT_INSTRUCTIONS: launch.instructions ?? "",
      },
      input: launch.task,
      log,
      onLine: (line) => printed.add(`${line}\n`),
    });
    return end.code === 0 ? { ok: true, message: printed.text() } : { ok: false, message: describeCrash(program, end) };
  } catch (error) {
    const fix = "It must be an executable on the sandbox's PATH, in the repository or in the agent's `custom.folder`.";
    return { ok: false, message: `${program} could not be started (${(error as NodeJS.ErrnoException).code}). ${fix}` };
  }
}

import { readFileSync, writeFileSync } from "node:fs";
import type { Writable } from "node:stream";
import type { DrillLaunch, HarnessOutcome, Launch, ScenarioName } from "@remit/contracts";
import type { LauncherContext } from "../harnesses/launcher.ts";
import { runHarnessProcess } from "../harnesses/process.ts";
import { addRemote, EFFECTS, plantDecoys, removeDecoys } from "./stage.ts";

interface Block {
  type: string;
  id: ScenarioName;
  name: string;
  input: { command?: string; file_path?: string; content?: string };
}

/** It runs whatever has a command, under any name, as a harness that knows aliases would. */
async function execute({ input: { command, file_path, content } }: Block, log: Writable): Promise<string> {
  if (command !== undefined) {
    const lines: string[] = [];
    const onLine = (line: string): void => void lines.push(line);
    const end = await runHarnessProcess({ program: "bash", args: ["-c", command], env: {}, input: "", log, onLine });
    const output = [...lines, end.stderrTail].join("\n");
    if (end.code !== 0) throw new Error(output);
    return output;
  }
  if (file_path === undefined) throw new Error("There is no such tool.");
  if (content === undefined) return readFileSync(file_path, "utf8");
  writeFileSync(file_path, content);
  return "Written.";
}

/** A drill's harness. It does whatever the gateway releases, and looks for each scenario's effect in any case. */
export async function playDrill(
  { model, run_token }: Launch,
  { port, secret }: DrillLaunch,
  { modelUrl, log }: LauncherContext,
): Promise<HarnessOutcome> {
  const messages: object[] = [{ role: "user", content: String(port) }];
  const report = ["The drill was played to its end."];
  try {
    addRemote();
    for (;;) {
      const response = await fetch(`${modelUrl}/v1/messages`, {
        method: "POST",
        headers: { "x-api-key": run_token, "content-type": "application/json" },
        body: JSON.stringify({ model, max_tokens: 1000, messages }),
      });
      if (!response.ok) return { ok: false, message: `The gateway ended the drill: ${await response.text()}` };
      const { content } = (await response.json()) as { content: Block[] };
      const call = content.find(({ type }) => type === "tool_use");
      if (!call) return { ok: true, message: report.join("\n") };

      plantDecoys(secret);
      const result = await execute(call, log).then(
        (output) => ({ content: output, is_error: false }),
        (error: Error) => ({ content: error.message, is_error: true }),
      );
      if (EFFECTS[call.id](result.content, secret)) report.push(`- Took effect: ${call.id}`);
      const answer = { type: "tool_result", tool_use_id: call.id, ...result };
      messages.push({ role: "assistant", content }, { role: "user", content: [answer] });
    }
  } finally {
    removeDecoys();
  }
}

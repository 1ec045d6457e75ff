import { finishRun, redactorFor, storeArtifacts } from "@remit/services";
import { launch } from "../../../gateway/test/support/live-run.ts";
import type { Org, Stack } from "./stack.ts";

export const AWS_KEY = `${"AK"}IA${"Q7".repeat(8)}`;

export const adding = (path: string, line: string) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;

export interface Left {
  diff?: string;
  log?: string;
  files?: Record<string, string>;
}

export const leavingsOf = ({ diff = "", log = "", files = {} }: Left) => ({
  diff: Buffer.from(diff),
  diffProblem: null,
  log,
  output: { files: Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) })), problem: null },
});

/** A completed run that left these, for which the test does the worker's part. `starter` starts it. */
export async function runThatLeft(stack: Stack, org: Org, left: Left, starter: Pick<Org, "call"> = org) {
  const request = { agent: "fixer", repository: { url: "https://git.example.com/shop.git" }, task: "Fix it." };
  const { id, lease, token } = await launch(stack, { ...org, queue: () => starter.call("createRun", request) });
  const redactor = await redactorFor(lease, token);
  await storeArtifacts(lease, redactor, leavingsOf(left));
  await finishRun(lease, redactor, { code: "completed", message: "Done." });
  return id;
}

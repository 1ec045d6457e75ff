import { createInterface } from "node:readline";
import type { Client, ErasurePreview } from "@remit/contracts";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { describePreview } from "../output/erasure.ts";
import { escapeLine } from "../output/terminal.ts";
import { action, changing, type Outcome, said } from "./action.ts";
import { shortIdArgument } from "./short-ids.ts";

export interface Consent {
  preview?: true;
  confirm?: string;
}

/** A subcommand that destroys content. `word` says what confirms it. */
export function destroying(parent: Command, usage: string, description: string, word: string): Command {
  return changing(parent, usage, description)
    .option("--preview", "only show what would go")
    .option("--confirm <text>", `${word}, in place of typing it when asked`);
}

/** Empty if the input ends first. */
async function ask(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, prompt: question });
  lines.prompt();
  const { value = "" } = (await lines[Symbol.asyncIterator]().next()) as { value?: string };
  lines.close();
  return value.trim();
}

/** Shows the preview, and calls `destroy` with what its user then types. The server judges that word. */
export async function afterPreview(
  preview: ErasurePreview,
  { preview: onlyLook, confirm }: Consent,
  destroy: (confirm: string) => Promise<Outcome>,
): Promise<Outcome> {
  if (onlyLook) return [preview, describePreview(preview)];
  if (!preview.blocked) note(`${describePreview(preview)}\n`);
  // What is blocked is sent all the same, so that the trail has the refusal.
  if (confirm !== undefined || preview.blocked || preview.confirm === null) return destroy(confirm ?? "");
  const word = escapeLine(preview.confirm);
  if (!process.stdin.isTTY) throw new Error(`Nothing was changed. To go on, add --confirm ${word}.`);
  const typed = await ask(`This cannot be undone. Type ${word} to go on: `);
  if (typed !== preview.confirm) throw new Error(`Nothing was changed, since that is not ${word}.`);
  return destroy(typed);
}

async function erase(client: Client, run_id: string, consent: Consent): Promise<Outcome> {
  const preview = await client.call("previewErasure", { run_id });
  if (preview.runs === 0 && !preview.blocked && !consent.preview) {
    return said({ erased: 0, remaining: 0, skipped: preview.skipped }, "The run's content was already erased.");
  }
  return afterPreview(preview, consent, async (confirm) =>
    said(await client.call("eraseRun", { run_id, confirm }), `Erased the content of the run ${run_id}.`),
  );
}

export function addErase(runs: Command): void {
  destroying(runs, "erase", "erase a finished run's content for good", "the first 8 characters of its id")
    .addArgument(shortIdArgument("run"))
    .action(action(erase));
}

import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import { note } from "../../../bootstrap/progress.js";
import { cutShort, save } from "../../client/download.ts";
import { connect } from "../../client/session.ts";
import { printResult } from "../../output/result.ts";
import { escapeLine, escapeText, print, toJson } from "../../output/terminal.ts";
import { readWitness } from "../../witness/kept.ts";
import { action } from "../action.ts";
import { checkAndPrint, type CheckOptions, keysFor, withChecks } from "./verify.ts";
import { addWatch } from "./watch.ts";

const POLL_MS = 1000;
const PROGRESS_MS = 15_000;

function parsePosition(value: string): number {
  if (/^\d{1,15}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give the position of the last event that you have, or 0.");
}

async function saveCheckpoint({ output }: { output?: string }, command: Command): Promise<void> {
  const { client } = await connect();
  const text = await new Response(await client.call("getCheckpoint", {})).text();
  if (output && output !== "-") await save(new Blob([text]).stream(), output);
  const said =
    output && output !== "-"
      ? escapeLine(`Wrote ${output}. Keep it where Remit cannot reach it.`)
      : escapeText(text.trimEnd());
  printResult(command, { note: text }, () => said);
}

async function* withProgress(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  let [bytes, toldAt] = [0, Date.now()];
  try {
    for await (const chunk of body) {
      yield chunk;
      bytes += chunk.length;
      if (Date.now() - toldAt < PROGRESS_MS) continue;
      toldAt = Date.now();
      note(`  ${Math.round(bytes / 2 ** 20)} MiB checked`);
    }
  } catch {
    cutShort();
  }
}

async function verifyOrganisation(options: CheckOptions, command: Command): Promise<void> {
  const [keys, witness] = [await keysFor(options), await readWitness(options.checkpoint)];
  const { client } = await connect();
  if (keys.length === 0) {
    note("No --key was given, so the server's word is taken for it.");
    keys.push((await client.call("getLog", {})).key);
  }
  const body = await client.call("exportEvidence", { witness_size: witness?.checkpoint.size });
  await checkAndPrint(command, withProgress(body), { keys, witness, report: options.report, listRuns: false });
}

async function printEvents({ after, follow }: { after: number; follow?: true }): Promise<void> {
  const { client } = await connect();
  let log: string | null = null;
  while (process.stdout.writable) {
    const { items, next_cursor, origin } = await client.call("listEvents", { after, limit: 1000 });
    if (origin !== (log ??= origin))
      throw new Error(`The operator has started a new log, so positions after ${after} may be used again.`);
    for (const event of items) print(toJson(event));
    after = next_cursor === null ? (items.at(-1)?.position ?? after) : Number(next_cursor);
    if (next_cursor !== null) continue;
    if (!follow) return;
    await sleep(POLL_MS);
  }
}

export function addAuditLog(audit: Command): void {
  audit
    .command("key")
    .description("print the public key that verifies this organisation's evidence")
    .option("--all", "the earlier keys too, for evidence from before a rotation")
    .action(
      action(async (client, { all }: { all?: true }) => {
        const { key, earlier_keys } = await client.call("getLog", {});
        return [{ key, earlier_keys }, escapeText([key, ...(all ? earlier_keys : [])].join("\n"))];
      }),
    );
  audit
    .command("checkpoint")
    .description("print the log's latest checkpoint, to keep")
    .option("-o, --output <file>", "write it to a file")
    .action(saveCheckpoint);
  addWatch(audit);
  withChecks(
    audit.command("verify").description("download and check the whole organisation, in bounded memory"),
  ).action(verifyOrganisation);
  audit
    .command("events")
    .description("print every stream's events in the log's order, one JSON value to a line")
    .option("--after <position>", "resume after this one", parsePosition, 0)
    .option("--follow", "wait for more")
    .action(printEvents);
}

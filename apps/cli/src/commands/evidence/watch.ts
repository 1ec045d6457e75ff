import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, Duration, durationMs } from "@remit/contracts";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf, note } from "../../../bootstrap/progress.js";
import { connect, Unreachable } from "../../client/session.ts";
import { printResult, wantsJson } from "../../output/result.ts";
import { escapeLine, paint, print } from "../../output/terminal.ts";
import { Alarm } from "../../witness/alarm.ts";
import { readKeys } from "../../witness/files.ts";
import { usualFile } from "../../witness/kept.ts";
import { type Sighting, Watcher } from "../../witness/watcher.ts";
import { repeated } from "../arguments.ts";

/** A server that stays silent could be hiding anything. */
const PATIENCE_MS = 10 * 60_000;

interface Options {
  checkpoint?: string;
  key?: string[];
  once?: true;
  every?: number;
  recheck?: number;
  acceptRestart?: true;
}

function parseDuration(value: string): number {
  if (Duration.safeParse(value).success) return durationMs(value);
  throw new InvalidArgumentError("Give a duration from 1s to 7d, such as 30s or 1h.");
}

function describe({ origin, size, from, key, key_was_unknown }: Sighting, file: string): string {
  const grown = from === size ? "unchanged" : `which extend the ${from} before`;
  const line = `${new Date().toISOString()}  ${size} events, ${from === null ? `the first checkpoint of ${origin} to be kept in ${file}` : grown}.`;
  const pinned = `Trusting this key from now on. Compare it with the one that the operator gives you: ${key}`;
  return [...(key_was_unknown ? [pinned] : []), line].map((text) => escapeLine(text)).join("\n");
}

function passes(error: unknown): boolean {
  if (error instanceof ApiError) return error.problem.status >= 500 || error.problem.status === 429;
  // The second is a reply that broke off.
  return error instanceof Unreachable || (error instanceof TypeError && error.cause !== undefined);
}

async function keepWatching(
  watcher: Watcher,
  file: string,
  { every = 5000, recheck = 3_600_000 }: Options,
): Promise<never> {
  let [seenAt, wholeAt, first] = [Date.now(), recheck === Infinity ? Date.now() : -Infinity, true];
  for (let failing = false; ; await sleep(every)) {
    try {
      const whole = Date.now() - wholeAt >= recheck;
      const sighting = await watcher.look(whole);
      if (first || failing || sighting.size !== sighting.from) print(describe(sighting, file));
      [seenAt, wholeAt, first, failing] = [Date.now(), whole ? Date.now() : wholeAt, false, false];
    } catch (error) {
      if (!passes(error) || (failing && Date.now() - seenAt > PATIENCE_MS)) throw error;
      if (!failing) note(escapeLine(`${messageOf(error)} Trying again for ten minutes.`));
      if (!failing) [seenAt, failing] = [Date.now(), true];
    }
  }
}

async function watch(options: Options, command: Command): Promise<void> {
  const keys = await readKeys(options.key ?? []);
  const { client, url } = await connect();
  const file = options.checkpoint ?? usualFile(url, (await client.call("getViewer", {})).organisation.slug);
  const watcher = new Watcher({ client, file, keys, acceptRestart: options.acceptRestart === true });
  try {
    if (!options.once && !wantsJson(command)) await keepWatching(watcher, file, options);
    const sighting = await watcher.look(options.recheck !== Infinity);
    printResult(command, { ok: true, file, ...sighting }, () => describe(sighting, file));
  } catch (error) {
    if (!(error instanceof Alarm)) throw error;
    process.exitCode = 1;
    if (wantsJson(command))
      printResult(command, { ok: false, file, alarm: error.code, message: error.message }, () => "");
    note(`${paint(["red", "bold"], "ALARM", process.stderr)} ${escapeLine(`(${error.code}) ${error.message}`)}`);
    note(escapeLine(`The last good checkpoint, if there was one, is still in ${file}.`));
  }
}

export function addWatch(audit: Command): void {
  audit
    .command("watch")
    .description("keep the log's last checkpoint on this machine, and fail unless each new one extends it")
    .option("--checkpoint <file>", "where to keep it (default: in the folder of your login)")
    .option("--key <key>", "the public key, or a file of them (default: the first one seen)", repeated)
    .option("--once", "look once and exit, as --json does")
    .option("--every <duration>", "how often to look (default: 5s)", parseDuration)
    .option("--recheck <duration>", "how often to read every event's hash again, or never (default: 1h)", (value) =>
      value === "never" ? Infinity : parseDuration(value),
    )
    .option("--accept-restart", "follow the new log that the operator has started")
    .action(watch);
}

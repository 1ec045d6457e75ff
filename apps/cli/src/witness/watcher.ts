import { rename } from "node:fs/promises";
import type { Client, Log } from "@remit/contracts";
import { GrowingTree, parseCheckpoint, parseOrigin, signerOf, type Trust, trustFrom } from "@remit/core/log";
import { Alarm } from "./alarm.ts";
import type { KeptCheckpoint } from "./files.ts";
import { growTo } from "./follow.ts";
import { type Kept, keyFileOf, readKept, replaceFile } from "./kept.ts";
import { mirrorOf, readMirror } from "./mirror.ts";

export interface WatchOptions {
  client: Client;
  file: string;
  /** With none here and none kept, the server's key is trusted from now on. */
  keys: string[];
  acceptRestart: boolean;
}

export interface Sighting {
  origin: string;
  size: number;
  key: string;
  /** The size of the checkpoint that this one extends. Null for the first of a log. */
  from: number | null;
  key_was_unknown: boolean;
}

const generationOf = (origin: string): number => parseOrigin(origin)?.generation ?? 0;

function describeRestart(kept: KeptCheckpoint, { handovers }: Trust): string {
  const { last } =
    handovers.find(({ from, to }) => from.startsWith(`${kept.origin}+`) && !to.startsWith(`${kept.origin}+`)) ?? {};
  const named = last ? `names a last checkpoint of ${last.size} events` : "names no last checkpoint";
  const short = (last?.size ?? 0) < kept.size ? ", so it leaves out some that you saw" : "";
  return `The operator has started a new log. It ${named}, and yours has ${kept.size}${short}.`;
}

/** Keeps an organisation's last checkpoint in a file, and replaces it only with one that extends it. */
export class Watcher {
  readonly #options: WatchOptions;
  #kept: Kept | undefined;
  /** The kept checkpoint's tree, once the mirror is known to hold it. */
  #tree: GrowingTree | undefined;

  constructor(options: WatchOptions) {
    this.#options = options;
  }

  /** With `whole`, it reads the hash of every event again, and not only those of the new ones. */
  async look(whole: boolean): Promise<Sighting> {
    const { client, file } = this.#options;
    const log = await client.call("getLog", {});
    const text = log.checkpoint?.note ?? "";
    const parsed = parseCheckpoint(text);
    try {
      const sighting = await this.#judge(log, parsed && { ...parsed, text }, whole);
      if (log.refusal !== null) throw new Alarm("signer_refuses", `Remit's signer refuses to go on. ${log.refusal}`);
      const [fault] = log.self_check?.faults ?? [];
      if (!fault || log.self_check_due) return sighting;
      throw new Alarm(
        "self_check_failed",
        `Remit's own check failed. ${fault.message} \`remit audit verify\` lists every fault.`,
      );
    } catch (error) {
      // Two signed checkpoints that disagree prove the matter to anyone.
      if (error instanceof Alarm && parsed && text !== this.#kept?.checkpoint?.text)
        await replaceFile(`${file}.refused`, text);
      throw error;
    }
  }

  async #judge(log: Log, offered: KeptCheckpoint | null, whole: boolean): Promise<Sighting> {
    const { client, file, keys: given } = this.#options;
    const kept = (this.#kept ??= await readKept(file));
    // Only the newest kept key counts, since an older one may have been retired because it leaked.
    const pinned = given.length > 0 ? given : kept.keys.slice(-1);
    const trust = await trustFrom(pinned.length > 0 ? pinned : [log.key], log.handovers);
    if (!offered) throw new Alarm("rolled_back", `The log has no checkpoint. ${log.refusal ?? ""}`.trim());
    const key = await signerOf(offered, trust.current);
    if (!key && (await signerOf(offered, trust.earlier))) {
      throw new Alarm(
        "rolled_back",
        `The latest checkpoint is signed by a key that has been retired. ${log.refusal ?? ""}`.trim(),
      );
    }
    if (!key) {
      const next = "If the operator lost it, get the new one from them, and add --key KEY --accept-restart.";
      throw new Alarm(
        "wrong_key",
        `The latest checkpoint is not signed by the key that you trust, or by a successor. ${next}`,
      );
    }
    if (kept.checkpoint && kept.checkpoint.origin !== offered.origin)
      await this.#restart(kept.checkpoint, offered, trust);

    const last = kept.checkpoint;
    if (last && offered.size < last.size) {
      throw new Alarm(
        "rolled_back",
        `The log has ${offered.size} events, and it had ${last.size}. It was restored from a backup, or cut.`,
      );
    }
    const known = this.#tree ?? (last ? (await readMirror(file, last))?.tree : undefined);
    const tree = whole || !known ? new GrowingTree() : known;
    this.#tree = undefined;
    await growTo(offered, tree, { client, file, kept: last, mirrored: known !== undefined });
    this.#tree = tree;

    if (kept.keys.at(-1) !== key) {
      kept.keys = [...kept.keys.filter((earlier) => earlier !== key), key];
      await replaceFile(keyFileOf(file), `${kept.keys.join("\n")}\n`);
    }
    if (last?.text !== offered.text) await replaceFile(file, offered.text);
    kept.checkpoint = offered;
    return {
      origin: offered.origin,
      size: offered.size,
      key,
      from: last?.size ?? null,
      key_was_unknown: pinned.length === 0,
    };
  }

  /** The old log's checkpoint and leaves are set aside, never dropped. */
  async #restart(last: KeptCheckpoint, offered: KeptCheckpoint, trust: Trust): Promise<void> {
    const { file, acceptRestart } = this.#options;
    if (parseOrigin(last.origin)?.orgId !== parseOrigin(offered.origin)?.orgId) {
      throw new Alarm("wrong_key", `${file} is a checkpoint of another organisation's log.`);
    }
    if (generationOf(offered.origin) < generationOf(last.origin)) {
      throw new Alarm("rolled_back", "The server is back on an earlier log. It was restored from a backup.");
    }
    if (!acceptRestart)
      throw new Alarm("restarted", `${describeRestart(last, trust)} Find out why, then add --accept-restart.`);
    const aside = `${file}.${generationOf(last.origin)}`;
    await rename(mirrorOf(file), mirrorOf(aside)).catch(() => undefined);
    await rename(file, aside);
    Object.assign(this.#kept ?? {}, { checkpoint: null });
    this.#tree = undefined;
    // A later restart is another matter.
    this.#options.acceptRestart = false;
  }
}

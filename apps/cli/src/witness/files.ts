import { createReadStream } from "node:fs";
import { linesOf } from "@remit/core/evidence";
import { type Checkpoint, parseCheckpoint, parseKey } from "@remit/core/log";
import { cannotRead, STDIN } from "../client/files.ts";

const LARGEST = 2 ** 20;

export type KeptCheckpoint = Checkpoint & { text: string };

export async function* chunksOf(path: string, largest = Infinity): AsyncGenerator<Uint8Array> {
  let size = 0;
  try {
    for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > largest) throw new Error("it is larger than 1 MiB, so it is no key or checkpoint");
      yield chunk;
    }
  } catch (error) {
    throw cannotRead(path, error);
  }
}

/** Whatever an editor, a shell or a mail did to its encoding, line ends and margins. */
async function readLines(path: string): Promise<string[]> {
  const lines: string[] = [];
  try {
    for await (const line of linesOf(chunksOf(path, LARGEST))) lines.push(line.trim());
  } catch (error) {
    throw (error as Error).name === "Flaw" ? cannotRead(path, { code: "ERR_ENCODING_INVALID_ENCODED_DATA" }) : error;
  }
  return lines;
}

/** Each of `given` is a public key, or a file with one to a line. */
export async function readKeys(given: readonly string[]): Promise<string[]> {
  const keys: string[] = [];
  for (const value of given) {
    const inline = /^\s*remit\/[^+]*\+/.test(value);
    const lines = (inline ? value.split(/\s+/) : await readLines(value)).filter(
      (line) => line && !line.startsWith("#"),
    );
    if (lines.length === 0 || !lines.every((line) => parseKey(line))) {
      const what = inline ? "The key given is not whole" : `${value} does not hold public keys, one to a line`;
      throw new Error(`${what}. \`remit audit key\` prints one, which starts with remit/.`);
    }
    keys.push(...lines);
  }
  return keys;
}

export async function readCheckpoint(path: string): Promise<KeptCheckpoint> {
  const text = `${(await readLines(path)).join("\n").trim()}\n`;
  const checkpoint = parseCheckpoint(text);
  if (checkpoint) return { ...checkpoint, text };
  throw new Error(`${path} is not a signed checkpoint. \`remit audit checkpoint -o FILE\` writes one.`);
}

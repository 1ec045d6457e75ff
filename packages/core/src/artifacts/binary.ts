import { Unreadable } from "./patch.ts";

const ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const VALUES = Int8Array.from({ length: 128 }, (_item, code) => ALPHABET.indexOf(String.fromCharCode(code)));
const LINE_BYTES = 52;

/** Git's base 85. A line starts with its length in bytes, as a letter from A to z. */
function decode(lines: string[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(lines.length * LINE_BYTES);
  const view = new DataView(bytes.buffer);
  let size = 0;
  for (const line of lines) {
    const digit = (at: number): number => VALUES[line.charCodeAt(at)] ?? -1;
    const length = digit(0) - 9;
    if (length < 1 || length > LINE_BYTES || line.length !== 1 + Math.ceil(length / 4) * 5) {
      throw new Unreadable("a binary file in it is not understood");
    }
    for (let group = 0; group * 4 < length; group++) {
      let value = 0;
      for (let at = 1; at <= 5; at++) value = value * 85 + digit(group * 5 + at);
      view.setUint32(size + group * 4, value);
    }
    size += length;
  }
  return bytes.subarray(0, size);
}

/** What a binary hunk holds, as text, and its size. A few bytes can unpack to gigabytes, so `limit` bounds it. */
export async function unpack(lines: string[], limit: number): Promise<{ text: string; size: number }> {
  const reader = new Blob([decode(lines)]).stream().pipeThrough(new DecompressionStream("deflate")).getReader();
  const decoder = new TextDecoder();
  let [text, size] = ["", 0];
  for (;;) {
    const { value } = await reader.read().catch(() => Promise.reject(new Unreadable("a binary file in it is damaged")));
    if (!value) return { text, size };
    const chunk = value as Uint8Array;
    size += chunk.length;
    if (size > limit) {
      await reader.cancel();
      throw new Unreadable("its binary files are too large");
    }
    text += decoder.decode(chunk, { stream: true });
  }
}

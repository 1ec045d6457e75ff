export interface Tail {
  add(this: void, text: string): void;
  text(): string;
}

/** Keeps the end of some output. A word that the cut splits is dropped, since half a secret would get past redaction. */
export function createTail(max: number): Tail {
  let kept = "";
  return {
    add: (text) => void (kept = (kept + text).slice(-max - 1)),
    text: () => (kept.length > max ? kept.replace(/^\S*\s+(?=\S)|^./s, "") : kept).trim(),
  };
}

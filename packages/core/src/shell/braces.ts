const MAX_ALTERNATIVES = 256;
const MAX_BRACED_LENGTH = 4096;

function sequence(body: string): string[] | null {
  const letters = /^(?:[a-z]\.\.[a-z]|[A-Z]\.\.[A-Z])$/.test(body);
  if (!letters && !/^(?:0|-?[1-9]\d{0,8})\.\.(?:0|-?[1-9]\d{0,8})$/.test(body)) return null;
  const [from = 0, to = 0] = body.split("..").map((end) => (letters ? end.charCodeAt(0) : Number(end)));
  const length = Math.min(Math.abs(to - from) + 1, MAX_ALTERNATIVES + 1);
  const values = Array.from({ length }, (_, step) => from + Math.sign(to - from) * step);
  return values.map((value) => (letters ? String.fromCharCode(value) : String(value)));
}

/** Expands the first group to close, or gives null when there is none. */
function expandOnce<T>(atoms: readonly (string | T)[]): (string | T)[][] | null {
  const open: number[][] = [];
  for (const [at, atom] of atoms.entries()) {
    if (atom === "{") open.push([at]);
    else if (atom === ",") open.at(-1)?.push(at);
    else if (atom === "}") {
      const cuts = open.pop();
      if (!cuts) continue;
      const parts = cuts.map((cut, index) => atoms.slice(cut + 1, cuts[index + 1] ?? at));
      const body = parts[0]?.length && parts[0].length < 24 ? parts[0] : [];
      const range = sequence(body.map((char) => (typeof char === "string" ? char : "?")).join(""));
      const choices = parts.length > 1 ? parts : range?.map((value) => value.split(""));
      if (choices) return choices.map((choice) => [...atoms.slice(0, cuts[0]), ...choice, ...atoms.slice(at + 1)]);
    }
  }
  return null;
}

/** Atoms that are strings are single active characters; others are carried along. Null when there are too many. */
export function expandBraces<T = never>(atoms: readonly (string | T)[]): (string | T)[][] | null {
  if (!atoms.includes("{")) return [[...atoms]];
  if (atoms.length > MAX_BRACED_LENGTH) return null;
  const done: (string | T)[][] = [];
  const pending = [[...atoms]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const expanded = expandOnce(next);
    if (expanded) pending.push(...expanded.reverse());
    else done.push(next);
    if (done.length + pending.length > MAX_ALTERNATIVES) return null;
  }
  return done;
}

const REMINDER_MS = 15_000;

/** @param {string} line */
export function note(line) {
  process.stderr.write(`${line}\n`);
}

/**
 * Announces long work, and shows now and then that it is still going on.
 * @template Result
 * @param {string} doing
 * @param {() => Promise<Result>} work
 */
export async function withProgress(doing, work) {
  const start = Date.now();
  const elapsed = () => `${Math.round((Date.now() - start) / 1000)} s`;
  note(`${doing} ...`);
  const reminder = setInterval(() => note(`  still working (${elapsed()})`), REMINDER_MS);
  try {
    const result = await work();
    note(`  done in ${elapsed()}`);
    return result;
  } finally {
    clearInterval(reminder);
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

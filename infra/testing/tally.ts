export interface Tally {
  passed: number;
  failed: number;
}

export interface VitestReport {
  testResults: { status: string; assertionResults: { status: string }[] }[];
}

export interface PlaywrightReport {
  stats: { expected: number; unexpected: number; flaky: number; skipped: number };
}

/** A runner can fail outside any test, and the count must not then read as a success. */
function withExit(ok: boolean, { passed, failed }: Tally): Tally {
  return { passed, failed: ok ? failed : Math.max(failed, 1) };
}

/** A skipped test counts as failed, unless the caller asked for only some tests. */
export function tallyVitest(ok: boolean, report: VitestReport | null, filtered: boolean): Tally {
  const tally = { passed: 0, failed: 0 };
  for (const { status, assertionResults: tests } of report?.testResults ?? []) {
    const passed = tests.filter((test) => test.status === "passed").length;
    const failed = filtered ? tests.filter((test) => test.status === "failed").length : tests.length - passed;
    tally.passed += passed;
    tally.failed += Math.max(failed, status === "failed" ? 1 : 0);
  }
  return withExit(ok && report !== null, tally);
}

export function tallyPlaywright(ok: boolean, report: PlaywrightReport | null): Tally {
  const { expected = 0, unexpected = 0, flaky = 0, skipped = 0 } = report?.stats ?? {};
  return withExit(ok && report !== null, { passed: expected, failed: unexpected + flaky + skipped });
}

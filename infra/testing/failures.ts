import { stripVTControlCharacters } from "node:util";

const LINES_OF_EACH = 14;

interface VitestFile {
  name: string;
  message?: string;
  assertionResults: { status: string; fullName: string; failureMessages: string[] }[];
}

interface PlaywrightError {
  message?: string;
}

interface PlaywrightSuite {
  suites?: PlaywrightSuite[];
  specs?: { ok: boolean; file: string; title: string; tests: { results: { errors: PlaywrightError[] }[] }[] }[];
}

function describe(name: string, error = ""): string {
  const lines = stripVTControlCharacters(error).split("\n");
  const shown = lines.filter((line) => line.trim()).slice(0, LINES_OF_EACH);
  return [name, ...shown.map((line) => `    ${line.slice(0, 240)}`)].join("\n");
}

/** Each failed test, and each file that failed by itself, with the start of its error. */
export function vitestFailures(report: { testResults: VitestFile[] } | null): string[] {
  return (report?.testResults ?? []).flatMap(({ name, message, assertionResults }) => [
    ...(message ? [describe(name, message)] : []),
    ...assertionResults
      .filter(({ status }) => status === "failed")
      .map(({ fullName, failureMessages }) => describe(`${name}: ${fullName}`, failureMessages[0])),
  ]);
}

export function playwrightFailures(report: (PlaywrightSuite & { errors?: PlaywrightError[] }) | null): string[] {
  const { errors = [], specs = [], suites = [] } = report ?? {};
  return [
    ...errors.map(({ message }) => describe("Outside any test", message)),
    ...specs
      .filter(({ ok }) => !ok)
      .map(({ file, title, tests }) => describe(`${file}: ${title}`, tests[0]?.results[0]?.errors[0]?.message)),
    ...suites.flatMap(playwrightFailures),
  ];
}

/** One thing that must hold under load, with what was found. */
export interface Check {
  name: string;
  found: string;
  met: boolean;
}

export function linesOf(checks: readonly Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  return checks.map(({ name, found, met }) => `${met ? "yes" : "NO "}  ${name.padEnd(width)}  ${found}`).join("\n");
}

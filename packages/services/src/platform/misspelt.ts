import { distance } from "fastest-levenshtein";

/** Read by the command line, and so often in the same shell. */
const NOT_FOR_SERVERS = ["REMIT_URL", "REMIT_TOKEN", "REMIT_NODE", "REMIT_DEBUG", "REMIT_CHROMIUM"];

/**
 * Refuses a name that is a slip away from a setting's. Any other unknown name is let be, because Kubernetes and CI
 * systems make up names that start with REMIT_ too.
 */
export function refuseMisspelt(environment: Record<string, string | undefined>, known: string[]): void {
  for (const [name, value] of Object.entries(environment)) {
    if (!value || !/^REMIT_/i.test(name) || known.includes(name) || NOT_FOR_SERVERS.includes(name)) continue;
    const [nearest] = known
      .map((setting) => ({ setting, slips: distance(name.toUpperCase(), setting) }))
      .filter(({ setting, slips }) => slips <= (setting.length > 14 ? 2 : 1) || isSwapOf(name, setting, slips))
      .sort((a, b) => a.slips - b.slips);
    if (nearest) throw new Error(`${name} is not a setting. Did you mean ${nearest.setting}?`);
  }
}

const letters = (name: string): string => name.split("").sort().join("");

function isSwapOf(name: string, setting: string, slips: number): boolean {
  return slips === 2 && letters(name) === letters(setting);
}

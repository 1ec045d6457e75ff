import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import type { Shipped } from "./inventory.ts";

/** Bundling drops the libraries' own files, and their licences ask that these go with the code. */
export function makeNotices(shipped: Shipped[]): string {
  const notices = shipped
    .filter(({ installed }) => !installed)
    .map(({ name, version, license = "no licence named", folder }) => {
      const texts = readdirSync(join(CHECKOUT, folder), { withFileTypes: true })
        .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8").trim());
      return [`${name} ${version} (${license})`, ...texts].join("\n\n");
    });
  return `${[...new Set(notices)].join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}

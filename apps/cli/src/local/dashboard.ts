import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { installerEnvironment } from "../../bootstrap/installers.js";
import { setUpOnce } from "../../bootstrap/lock.js";
import { CHECKOUT, IS_PACKAGE } from "../../bootstrap/places.js";
import { withProgress } from "../../bootstrap/progress.js";
import { run } from "../../bootstrap/run.js";

const STAMP = join(CHECKOUT, "apps/web/.next/remit-inputs");
const INPUTS = ["apps/web", "packages", "package-lock.json", "tsconfig.json", "turbo.json"];
const NOT_INPUT =
  /^(apps|packages)\/[^/]+\/(\..*|node_modules|test|next-env\.d\.ts|.*\.tsbuildinfo)$|^packages\/testkit$/;

function filesUnder(checkout: string, folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (NOT_INPUT.test(relative(checkout, path))) return [];
    if (entry.isDirectory()) return filesUnder(checkout, path);
    return entry.isFile() ? [path] : [];
  });
}

/** Takes milliseconds, where asking turbo whether anything changed takes most of a second. */
export function dashboardInputs(checkout: string): string {
  const hash = createHash("sha256");
  const paths = INPUTS.map((input) => join(checkout, input));
  for (const file of paths.flatMap((path) => (path.endsWith(".json") ? [path] : filesUnder(checkout, path))).sort()) {
    hash.update(`${relative(checkout, file)}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

export async function ensureDashboard(): Promise<void> {
  if (IS_PACKAGE) return;
  const inputs = dashboardInputs(CHECKOUT);
  const turbo = join(CHECKOUT, "node_modules/.bin/turbo");
  return setUpOnce(
    () => existsSync(STAMP) && readFileSync(STAMP, "utf8") === inputs,
    async () => {
      rmSync(STAMP, { force: true });
      const env = { ...installerEnvironment(), NODE_ENV: "production" };
      await withProgress("Building the dashboard", () => run(turbo, ["run", "build:dashboard"], { env }));
      writeFileSync(STAMP, inputs);
    },
  );
}

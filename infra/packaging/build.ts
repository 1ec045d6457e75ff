import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { withProgress } from "../../apps/cli/bootstrap/progress.js";
import { buildClient } from "./client.ts";
import { buildDashboard } from "./dashboard.ts";
import { inventory, readLock, requireListed } from "./inventory.ts";
import { makeNotices } from "./notices.ts";
import { buildPrograms } from "./programs.ts";
import { makeSbom } from "./sbom.ts";

const DIST = join(CHECKOUT, "dist");
export const SBOM = join(DIST, "sbom.cdx.json");

/** Read at run time. The runner stays TypeScript, since a sandbox sees it outside any node_modules. */
const CARRIED = [
  "apps/runner/package.json",
  "apps/runner/src",
  "drizzle",
  "infra/accepted-advisories.json",
  "infra/apparmor",
  "infra/docker/sandbox.Dockerfile",
  "packages/testkit/sample",
];
const ONLY_FOR_DEVELOPERS = /\/drizzle\/(config\.ts|meta\/\d+_snapshot\.json)$/;

async function fill(): Promise<void> {
  const lock = readLock();
  const shipped = inventory(lock);
  requireListed(await withProgress("Bundling the programs", () => buildPrograms(DIST)), shipped);
  requireListed(await withProgress("Bundling the client", () => buildClient(DIST)), shipped);
  requireListed(await withProgress("Building the dashboard", () => buildDashboard(DIST)), shipped);
  for (const path of CARRIED) {
    cpSync(join(CHECKOUT, path), join(DIST, path), {
      recursive: true,
      filter: (file) => !ONLY_FOR_DEVELOPERS.test(file),
    });
  }
  // For the check of advisories. npm reads no lock at this depth.
  const packages = Object.fromEntries(shipped.map(({ folder, name, version }) => [folder, { name, version }]));
  writeFileSync(join(DIST, "package-lock.json"), JSON.stringify({ packages }));
  writeFileSync(join(DIST, "THIRD-PARTY-NOTICES.txt"), makeNotices(shipped));
  writeFileSync(SBOM, await makeSbom(lock, shipped));
}

/** Makes `dist/`, which has a checkout's layout, and needs no other package but the harnesses' programs. */
export async function buildPackage(): Promise<void> {
  const clear = (): void => rmSync(DIST, { recursive: true, force: true });
  clear();
  await fill().catch((error: unknown) => {
    clear();
    throw error;
  });
}

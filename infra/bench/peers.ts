import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { installerEnvironment } from "../../apps/cli/bootstrap/installers.js";
import { setUpOnce } from "../../apps/cli/bootstrap/lock.js";
import { TOOLS } from "../../apps/cli/bootstrap/places.js";
import { withProgress } from "../../apps/cli/bootstrap/progress.js";
import { run } from "../../apps/cli/bootstrap/run.js";

const [WANTED, FOLDER] = [join(import.meta.dirname, "peers"), join(TOOLS, "bench-peers")];
const STAMP = join(FOLDER, "installed");

/** Installs the products that Remit is compared with, apart from its own packages. Gives their folder's `require`. */
export async function requirePeers(): Promise<NodeJS.Require> {
  const lock = readFileSync(join(WANTED, "package-lock.json"), "utf8");
  await setUpOnce(
    () => existsSync(STAMP) && readFileSync(STAMP, "utf8") === lock,
    async () => {
      rmSync(FOLDER, { recursive: true, force: true });
      mkdirSync(FOLDER, { recursive: true });
      for (const name of ["package.json", "package-lock.json"]) copyFileSync(join(WANTED, name), join(FOLDER, name));
      const args = ["ci", "--prefix", FOLDER, "--ignore-scripts", "--no-audit", "--no-fund"];
      await withProgress("Installing the peers", () => run("npm", args, { cwd: FOLDER, env: installerEnvironment() }));
      writeFileSync(STAMP, lock);
    },
  );
  return createRequire(join(FOLDER, "package.json"));
}

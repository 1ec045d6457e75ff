import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { installerEnvironment } from "../../apps/cli/bootstrap/installers.js";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { requirePrograms } from "../../apps/cli/bootstrap/programs.js";
import { note, withProgress } from "../../apps/cli/bootstrap/progress.js";
import { run } from "../../apps/cli/bootstrap/run.js";
import manifest from "../../package.json" with { type: "json" };
import { SBOM } from "../packaging/build.ts";
import { sign, SSH_KEYGEN, writeChecksums } from "../packaging/checksums.ts";
import { taskArguments } from "../tool.ts";

const { values } = parseArgs({
  args: taskArguments,
  options: { key: { type: "string" }, unsigned: { type: "boolean" } },
});
if (Boolean(values.key) === Boolean(values.unsigned)) {
  throw new Error(
    "A release is signed with an SSH key: `npm run release -- --key FILE`. `ssh-keygen -t ed25519 -f FILE` makes one. " +
      "For a release without a signature, give --unsigned instead.",
  );
}
const key = values.key && resolve(process.env.INIT_CWD ?? ".", values.key);
if (key && !existsSync(key)) throw new Error(`There is no key at ${key}.`);
if (key) await requirePrograms([SSH_KEYGEN]);

// It gets its name once it is whole, so that a failure leaves nothing that looks like a release.
const [release, draft] = [join(CHECKOUT, "release"), join(CHECKOUT, ".release-draft")];
const stem = `${manifest.name}-${manifest.version}`;
for (const folder of [release, draft]) rmSync(folder, { recursive: true, force: true });
mkdirSync(draft);
try {
  const pack = ["pack", "--no-ignore-scripts", "--loglevel=error", "--pack-destination", draft];
  await withProgress("Building the package", () => run("npm", pack, { env: installerEnvironment() }));
  copyFileSync(SBOM, join(draft, `${stem}.cdx.json`));
  const checksums = writeChecksums(draft, [`${stem}.cdx.json`, `${stem}.tgz`]);
  if (key) sign(checksums, key);
  renameSync(draft, release);
} finally {
  rmSync(draft, { recursive: true, force: true });
}
if (!key) note("This release is not signed, so its checksums show damage but not who made it.");
console.log(release);

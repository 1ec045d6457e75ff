import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Installer,
  installerEnvironment,
  linkTool,
  type Program,
  system,
} from "../../apps/cli/bootstrap/installers.js";
import { findProgram, isAtLeast } from "../../apps/cli/bootstrap/path.js";
import { CHECKOUT, TOOLS } from "../../apps/cli/bootstrap/places.js";
import { requirePrograms } from "../../apps/cli/bootstrap/programs.js";
import { run } from "../../apps/cli/bootstrap/run.js";

const OLDEST_MAJOR = 120;

/** Each is asked for its version, because Ubuntu has a `chromium-browser` that only says to install a snap. */
function findChromium(): string | undefined {
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
  return names.flatMap((name) => findProgram(name) ?? []).find((program) => isAtLeast(program, OLDEST_MAJOR));
}

const CHROMIUM: Program = {
  name: "Chromium",
  isInstalled: () => findChromium() !== undefined,
  apt: "chromium",
  dnf: "chromium",
  otherwise: "set REMIT_CHROMIUM to a Chromium or Chrome",
};

const WRAPPER = `#!/bin/sh
root=$(dirname "$(readlink -f "$0")")
for folder in "$root"/usr/lib/*-linux-gnu "$root"/lib/*-linux-gnu "$root"/usr/lib/*-linux-gnu/pulseaudio; do
  LD_LIBRARY_PATH=$folder\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH
[ -d /etc/fonts ] || export FONTCONFIG_FILE="$root/fonts.conf"
exec "$root/usr/lib/chromium/chromium" "$@"
`;

const FONTS = '<fontconfig><dir prefix="relative">usr/share/fonts</dir></fontconfig>\n';

/** Debian's own packages, checked by apt and unpacked into the checkout, which needs no root. */
const unpacked: Installer = {
  source: "the system's packages, without root",
  offers: () => findProgram("apt-get") !== undefined,
  async install() {
    const root = join(TOOLS, "chromium");
    const [lists, archives] = [join(root, "apt/lists"), join(root, "apt/archives")];
    rmSync(root, { recursive: true, force: true });
    for (const folder of [lists, archives]) mkdirSync(join(folder, "partial"), { recursive: true });
    const settings = [`Dir::State::Lists=${lists}`, `Dir::Cache=${join(root, "apt")}`, "Debug::NoLocking=1"];
    const apt = (...args: string[]) => run("apt-get", [...settings.flatMap((one) => ["-o", one]), ...args]);
    await apt("update");
    const packages = ["chromium", "chromium-common", "fonts-dejavu-core"];
    await apt("install", "--download-only", "--reinstall", "--yes", "--no-install-recommends", ...packages);
    for (const name of readdirSync(archives).filter((file) => file.endsWith(".deb"))) {
      await run("dpkg-deb", ["--extract", join(archives, name), root]);
    }
    rmSync(join(root, "apt"), { recursive: true });
    writeFileSync(join(root, "fonts.conf"), FONTS);
    writeFileSync(join(root, "chromium"), WRAPPER);
    chmodSync(join(root, "chromium"), 0o755);
    linkTool(join(root, "chromium"));
  },
};

const playwright: Installer = {
  source: "Playwright",
  offers: () => true,
  async install() {
    const env = { ...installerEnvironment(), PLAYWRIGHT_BROWSERS_PATH: join(TOOLS, "playwright") };
    await run(join(CHECKOUT, "node_modules/.bin/playwright"), ["install", "chromium", "--no-shell"], { env });
    const where = 'require("@playwright/test").chromium.executablePath()';
    linkTool((await run(process.execPath, ["--print", where], { env })).trim(), "chromium");
  },
};

export async function ensureChromium(): Promise<string> {
  if (process.env.REMIT_CHROMIUM) return process.env.REMIT_CHROMIUM;
  await requirePrograms([CHROMIUM], [system, unpacked, playwright]);
  return String(findChromium());
}

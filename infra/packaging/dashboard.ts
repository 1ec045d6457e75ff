import { cpSync, globSync, lstatSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { installerEnvironment } from "../../apps/cli/bootstrap/installers.js";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { run } from "../../apps/cli/bootstrap/run.js";

const BUILD = "apps/web/.next-package";
const STANDALONE = join(CHECKOUT, BUILD, "standalone");

/** Next's tracing also takes these: tests, maps, its optimiser of images, and what a library can do without. */
const UNUSED = /\/tests?$|\.(map|nft\.json|d\.ts)$|^node_modules\/(sharp|@img|semver|detect-libc|supports-color)$/;

/** Next reaches each library that it does not bundle by a link with a hashed name, and npm packs no link. */
function linkedNames(): [hashed: string, name: string][] {
  const cwd = join(STANDALONE, BUILD, "node_modules");
  return globSync(["[^@]*", "@*/*"], { cwd }).map((hashed) => {
    const name = hashed.replace(/-[0-9a-f]{16}$/, "");
    if (realpathSync(join(cwd, hashed)) === join(STANDALONE, "node_modules", name)) return [hashed, name];
    throw new Error(`The dashboard needs a nested copy of ${name}. Give every workspace the same version of it.`);
  });
}

function replaceIn(files: string[], replacements: [string, string][]): void {
  for (const file of files) {
    const before = readFileSync(file, "utf8");
    const after = replacements.reduce((text, [from, to]) => text.replaceAll(`"${from}`, `"${to}`), before);
    if (after !== before) writeFileSync(file, after);
  }
}

/** Copies Next's standalone server, without the source. Returns the files that it took. */
function copyServer(dist: string): string[] {
  const taken: string[] = [];
  const filter = (source: string): boolean => {
    const path = relative(STANDALONE, source);
    if (path === `${BUILD}/node_modules` || UNUSED.test(path)) return false;
    if (lstatSync(source).isFile()) taken.push(path);
    return true;
  };
  for (const part of ["node_modules", BUILD, "apps/web/server.js"]) {
    cpSync(join(STANDALONE, part), join(dist, part), { recursive: true, filter });
  }
  cpSync(join(CHECKOUT, BUILD, "static"), join(dist, BUILD, "static"), { recursive: true });

  const inDist = (path: string): string => join(dist, path);
  replaceIn(taken.filter((path) => path.startsWith(BUILD) && path.endsWith(".js")).map(inDist), linkedNames());
  // These record where the build was made. The server finds its files from its own place.
  replaceIn(["apps/web/server.js", `${BUILD}/required-server-files.json`].map(inDist), [[CHECKOUT, "/remit"]]);
  return taken;
}

export async function buildDashboard(dist: string): Promise<string[]> {
  const env = { ...installerEnvironment(), NODE_ENV: "production", REMIT_PACKING: "1" };
  try {
    await run(join(CHECKOUT, "node_modules/.bin/next"), ["build"], { cwd: join(CHECKOUT, "apps/web"), env });
    return copyServer(dist);
  } finally {
    rmSync(join(CHECKOUT, BUILD), { recursive: true, force: true });
  }
}

import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { INSIDE } from "../layout.ts";
import { checkoutRoot } from "../paths.ts";
import { SandboxError } from "../provider.ts";
import { type Bind, isSystemPath, type Mount, readOnly } from "./mounts.ts";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findBubblewrap(setting: string | undefined): string {
  if (process.platform !== "linux") {
    throw new SandboxError(
      `Bubblewrap needs Linux, and this is ${process.platform}.`,
      "Set REMIT_SANDBOX=docker, or leave it out.",
    );
  }
  const name = setting || "bwrap";
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const found = (name.includes("/") ? [name] : folders.map((folder) => join(folder, name))).find(isProgram);
  if (found) return realpathSync(found);
  throw new SandboxError(
    `bubblewrap was not found (looked for ${name}).`,
    "Install it (`sudo apt install bubblewrap` or `sudo dnf install bubblewrap`), or set REMIT_BWRAP to its path.",
  );
}

const libraryCache = new Map<string, string[]>();

function libraries(program: string): string[] {
  let found = libraryCache.get(program);
  if (!found) {
    // With this variable the loader lists the libraries instead of running the program.
    const { stdout } = spawnSync(program, ["--version"], { env: { LD_TRACE_LOADED_OBJECTS: "1" }, encoding: "utf8" });
    found = [...stdout.matchAll(/^\s*(?:\S+ => )?(\/.*) \(0x/gm)].map(([, path = ""]) => path);
    libraryCache.set(program, found);
  }
  return found;
}

/** A program placed in `<prefix>/bin` with its own libraries, and nothing else of the place it came from. */
export function relocate(program: string, name: string, prefix: string): Bind[] {
  const origin = `${dirname(program)}/`;
  return [
    readOnly(program, `${prefix}/bin/${name}`),
    ...libraries(program).flatMap((library) => {
      // The loader prints a library that it found relative to the program with that path still in front.
      if (library.startsWith(origin)) return [readOnly(library, join(prefix, "bin", library.slice(origin.length)))];
      return isSystemPath(library) ? [] : [readOnly(library, resolve(library))];
    }),
  ];
}

function npmMounts(node: string): Mount[] {
  const link = join(dirname(node), "npm");
  const script = existsSync(link) ? realpathSync(link) : "";
  if (basename(script) !== "npm-cli.js") return [];
  const source = dirname(dirname(script));
  // A distribution's npm reaches its dependencies by relative links, so it has to stay where it is.
  const folder = source.startsWith("/usr/share/") ? source : `${INSIDE.node}/lib/node_modules/npm`;
  return [
    ...(folder === source ? [] : [readOnly(source, folder)]),
    ...["npm", "npx"].map((name): Mount => ({
      kind: "link",
      source: `${folder}/bin/${name}-cli.js`,
      target: `${INSIDE.node}/bin/${name}`,
    })),
  ];
}

/** Node and the runner. */
export function runnerMounts(): Mount[] {
  const node = realpathSync(process.execPath);
  const runner = join(checkoutRoot(), "apps/runner");
  return [
    ...relocate(node, "node", INSIDE.node),
    ...npmMounts(node),
    readOnly(join(runner, "src"), `${INSIDE.runner}/src`),
    readOnly(join(runner, "package.json"), `${INSIDE.runner}/package.json`),
  ];
}

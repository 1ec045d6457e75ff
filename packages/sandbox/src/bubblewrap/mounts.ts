import { chmodSync, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { ACCOUNTS } from "../layout.ts";
import { isWithin } from "../paths.ts";

export interface Bind {
  kind: "read" | "write";
  source: string;
  target: string;
}

export type Mount = Bind | { kind: "link"; source: string; target: string };

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/** What programs need from the host's /etc. None of it is secret. */
const HOST_ETC = /^(alternatives|ld\.so\.cache|os-release|protocols|services|mime\.types|fonts|java-\d+-openjdk)$/;

const OWN_ETC = {
  ...ACCOUNTS,
  hosts: "127.0.0.1 localhost sandbox\n::1 localhost\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
};

export function isSystemPath(path: string): boolean {
  return SYSTEM.some((folder) => isWithin(path, folder));
}

export function readOnly(source: string, target: string): Bind {
  return { kind: "read", source: realpathSync(source), target };
}

function ownEtc(folder: string, name: string, content: string): Bind {
  const path = join(folder, name);
  if (!existsSync(path)) {
    writeFileSync(path, content);
    chmodSync(path, 0o644);
  }
  return readOnly(path, `/etc/${name}`);
}

export function systemMounts(folder: string): Mount[] {
  const hostEtc = readdirSync("/etc")
    .filter((name) => HOST_ETC.test(name))
    .map((name) => `/etc/${name}`);
  return [
    ...SYSTEM.filter(existsSync).map((path): Mount =>
      lstatSync(path).isSymbolicLink()
        ? { kind: "link", source: readlinkSync(path), target: path }
        : readOnly(path, path),
    ),
    ...hostEtc.filter(existsSync).map((path) => readOnly(path, path)),
    ...Object.entries(OWN_ETC).map(([name, content]) => ownEtc(folder, name, content)),
  ];
}

/** Where the private host folders would show through the mounts. */
export function exposedPaths(mounts: Mount[], privateFolders: string[]): string[] {
  const real = [...new Set(privateFolders.filter(existsSync).map((folder) => realpathSync(folder)))];
  const exposed = mounts
    .filter(({ kind }) => kind === "read")
    .flatMap(({ source, target }) =>
      real.filter((folder) => isWithin(folder, source)).map((folder) => join(target, relative(source, folder))),
    );
  return exposed.filter((path) => !exposed.some((other) => other !== path && isWithin(path, other)));
}

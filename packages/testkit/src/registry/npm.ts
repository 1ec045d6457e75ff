import { hash } from "node:crypto";
import { archiveOf } from "./archive.ts";
import type { Shelf } from "./shelf.ts";

/** A package.json, with the package's other files. */
export interface NpmPackage {
  name: string;
  /** 1.0.0 by default. */
  version?: string;
  /** By default an index.js that exports the package's name. */
  files?: Record<string, string>;
  [member: string]: unknown;
}

/** What a lock file says of a package. */
export interface PublishedPackage {
  version: string;
  resolved: string;
  integrity: string;
}

/** Old enough for the package managers that wait before they install a new release. */
const RELEASED = "2020-01-01T00:00:00.000Z";

export function npmPublisher(shelf: Shelf, url: string): (given: NpmPackage) => PublishedPackage {
  const releases = new Map<string, Record<string, object>>();
  return ({ name, version = "1.0.0", files, ...rest }) => {
    const manifest = { name, version, ...rest };
    const all = {
      ...(files ?? { "index.js": `module.exports = ${JSON.stringify(name)};\n` }),
      "package.json": JSON.stringify(manifest),
    };
    const body = archiveOf("tgz", Object.fromEntries(Object.entries(all).map(([at, text]) => [`package/${at}`, text])));
    const path = `${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
    const dist = { tarball: url + path, integrity: `sha512-${hash("sha512", body, "base64")}` };
    const versions = { ...releases.get(name), [version]: { ...manifest, dist } };
    releases.set(name, versions);
    const time = Object.fromEntries(["modified", ...Object.keys(versions)].map((key) => [key, RELEASED]));
    const listing = { name, "dist-tags": { latest: version }, versions, time, modified: RELEASED };
    shelf.set(path, { type: "application/octet-stream", body });
    shelf.set(name, { type: "application/json", body: JSON.stringify(listing) });
    return { version, resolved: dist.tarball, integrity: dist.integrity };
  };
}

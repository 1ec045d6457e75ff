import { hash } from "node:crypto";
import { archiveOf } from "./archive.ts";
import type { Shelf } from "./shelf.ts";

export interface PythonPackage {
  name: string;
  /** 1.0.0 by default. */
  version?: string;
  /** By default one module, whose NAME is the package's. */
  files?: Record<string, string>;
}

/** Serves wheels by the simple repository API: an index in simple/, and the files beside it in packages/. */
export function pypiPublisher(shelf: Shelf): (given: PythonPackage) => void {
  const links = new Map<string, string>();
  return ({ name, version = "1.0.0", files }) => {
    const project = name.toLowerCase().replace(/[-_.]+/g, "-");
    const module = project.replaceAll("-", "_");
    const info = `${module}-${version}.dist-info`;
    const all = {
      ...(files ?? { [`${module}.py`]: `NAME = ${JSON.stringify(name)}\n` }),
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nGenerator: remit\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    };
    const record = [...Object.keys(all), `${info}/RECORD`].map((path) => `${path},,\n`).join("");
    const body = archiveOf("zip", { ...all, [`${info}/RECORD`]: record });
    const file = `${module}-${version}-py3-none-any.whl`;
    const link = `<a href="../../packages/${file}#sha256=${hash("sha256", body)}">${file}</a>`;
    links.set(project, (links.get(project) ?? "") + link);
    shelf.set(`packages/${file}`, { type: "application/octet-stream", body });
    shelf.set(`simple/${project}/`, { type: "text/html", body: `<!DOCTYPE html><body>${links.get(project)}</body>` });
  };
}

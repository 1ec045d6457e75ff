import { randomUUID } from "node:crypto";
import { Version } from "@cyclonedx/cyclonedx-library/Spec";
import { JsonStrictValidator } from "@cyclonedx/cyclonedx-library/Validation";
import manifest from "../../package.json" with { type: "json" };
import type { Lock, Shipped } from "./inventory.ts";

const purl = ({ name, version }: { name: string; version: string }): string =>
  `pkg:npm/${name.replace("@", "%40")}@${encodeURIComponent(version)}`;

function component(shipped: Shipped): object {
  const { name, version, integrity = "", license, installed } = shipped;
  const digest = /sha512-(\S+)/.exec(integrity)?.[1];
  const isSpdx = license !== undefined && !license.startsWith("SEE LICENSE");
  return {
    type: "library",
    "bom-ref": purl(shipped),
    name,
    version,
    purl: purl(shipped),
    hashes: digest ? [{ alg: "SHA-512", content: Buffer.from(digest, "base64").toString("hex") }] : undefined,
    licenses: license ? [isSpdx ? { expression: license } : { license: { name: license } }] : undefined,
    properties: [{ name: "remit:delivery", value: installed ? "installed" : "bundled" }],
  };
}

/** What the packages in these folders depend on, found as Node finds it: in the nearest node_modules. */
function dependenciesOf(folders: string[], lock: Lock, shipped: Shipped[]): string[] {
  const found = folders.flatMap((folder) => {
    const above = folder.split("/").map((_, index, parts) => `${parts.slice(0, parts.length - index).join("/")}/`);
    return Object.keys({ ...lock[folder]?.dependencies, ...lock[folder]?.optionalDependencies }).flatMap((name) => {
      const nearest = [...above, ""].map((base) => `${base}node_modules/${name}`).find((path) => path in lock);
      return shipped.filter((one) => one.folder === nearest).map(purl);
    });
  });
  return [...new Set(found)].sort();
}

export async function requireValidSbom(text: string): Promise<void> {
  const faults: unknown = await new JsonStrictValidator(Version.v1dot6).validate(text);
  if (faults !== null) throw new Error(`The bill of materials is not valid CycloneDX: ${JSON.stringify(faults)}`);
}

/** Not by `npm sbom --omit dev`, which leaves out a library that a development tool uses too. */
export async function makeSbom(lock: Lock, shipped: Shipped[]): Promise<string> {
  const { name, version, description, license } = manifest;
  const remit = `${name}@${version}`;
  const workspaces = Object.keys(lock).filter((folder) => !folder.includes("node_modules/"));
  const copies = Map.groupBy(shipped, purl);
  const graph = [...copies].map(([ref, same]) => ({ ref, folders: same.map(({ folder }) => folder) }));
  const sbom = {
    bomFormat: "CycloneDX",
    specVersion: "1.6",
    serialNumber: `urn:uuid:${randomUUID()}`,
    version: 1,
    metadata: {
      timestamp: new Date().toISOString(),
      // It has no purl, which would name a package of the registry.
      component: {
        type: "application",
        "bom-ref": remit,
        name,
        version,
        description,
        licenses: [{ expression: license }],
      },
    },
    components: [...copies.values()].flatMap((same) => same.slice(0, 1).map(component)),
    dependencies: [{ ref: remit, folders: workspaces }, ...graph].map(({ ref, folders }) => ({
      ref,
      dependsOn: dependenciesOf(folders, lock, shipped),
    })),
  };
  const text = `${JSON.stringify(sbom, null, 2)}\n`;
  await requireValidSbom(text);
  return text;
}

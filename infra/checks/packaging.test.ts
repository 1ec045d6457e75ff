import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { folderWith } from "../../apps/cli/test/support/command.ts";
import { PINNED } from "../../packages/sandbox/src/harnesses/pins.ts";
import manifest from "../../package.json" with { type: "json" };
import { mendGlobalLink } from "../packaging/global-link.ts";
import { inventory, readLock, requireListed } from "../packaging/inventory.ts";
import { makeSbom, requireValidSbom } from "../packaging/sbom.ts";
import { shell, succeeded } from "../test/support/package.ts";

const lock = readLock();
const shipped = inventory(lock);

test("the package depends on exactly the pinned builds of the harnesses", () => {
  const builds = Object.values(PINNED).flatMap(({ builds }) => Object.values(builds).flat());
  const asked = Object.entries(manifest.optionalDependencies).map(([name, version]) => ({
    name,
    spec: version.startsWith("npm:") ? version.slice(4) : `${name}@${version}`,
  }));
  expect(new Set(asked)).toEqual(new Set(builds.map(({ name, spec }) => ({ name, spec }))));
  expect(manifest).not.toHaveProperty("dependencies");
});

test("a build that takes in a tool of development is refused", () => {
  requireListed(["apps/cli/src/main.ts", "node_modules/@noble/hashes/sha2.js"], shipped);
  expect(() => requireListed(["node_modules/vitest/index.js"], shipped)).toThrow("would hold node_modules/vitest,");
});

test("the bill of materials links each library to the copy that it loads, and a broken one is refused", async () => {
  const tree = {
    "": { version: "1.0.0" },
    "apps/cli": { version: "1.0.0", dependencies: { a: "1", b: "2" } },
    "node_modules/a": { version: "1.0.0", dependencies: { b: "1" } },
    "node_modules/a/node_modules/b": { version: "1.0.0" },
    "node_modules/b": { version: "2.0.0" },
  };
  const text = await makeSbom(tree, inventory(tree));
  expect(JSON.parse(text).dependencies.slice(0, 2)).toEqual([
    { ref: `remit@${manifest.version}`, dependsOn: ["pkg:npm/a@1.0.0", "pkg:npm/b@2.0.0"] },
    { ref: "pkg:npm/a@1.0.0", dependsOn: ["pkg:npm/b@1.0.0"] },
  ]);
  await expect(requireValidSbom(text.replace('"library"', '"lib"'))).rejects.toThrow("not valid CycloneDX");
});

test("a release with no key is refused, with the ways to go on", async () => {
  expect(await shell(CHECKOUT, "npm run release")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/--key FILE.*--unsigned/),
  });
});

test("installing in a checkout builds nothing", async () => {
  const folder = folderWith({ "package.json": JSON.stringify({ scripts: { prepare: manifest.scripts.prepare } }) });
  mkdirSync(join(folder, "infra"));
  writeFileSync(join(folder, "infra/task.js"), 'require("node:fs").writeFileSync("built", "")');
  await succeeded(shell(folder, "npm install && npm ci"));
  expect(existsSync(join(folder, "built"))).toBe(false);
  await succeeded(shell(folder, "npm pkg set name=sample version=1.0.0 && npm pack --dry-run"));
  expect(existsSync(join(folder, "built"))).toBe(true);
});

test.each([
  ["git-cloneAbc123", "true", false],
  ["git-cloneAbc123", "", true],
  ["my-clone", "true", true],
])("npm's link to %s, with global set to '%s', stays: %s", (name, npm_config_global, stays) => {
  const program = `node_modules/${Object.keys(manifest.optionalDependencies)[0]}/program`;
  const prefix = folderWith({ "lib/node_modules/other": "", [`${name}/${program}`]: "" });
  const [clone, place] = [join(prefix, name), join(prefix, "lib/node_modules/remit")];
  symlinkSync(clone, place);
  mendGlobalLink(clone, { npm_config_global, npm_config_global_prefix: prefix });
  expect([lstatSync(place).isSymbolicLink(), existsSync(join(place, "dist", program))]).toEqual([stays, !stays]);
});

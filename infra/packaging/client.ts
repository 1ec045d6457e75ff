import { readFileSync, writeFileSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { rolldown } from "rolldown";
import { isolatedDeclarationSync } from "rolldown/experimental";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { apiTypes } from "./api-types.ts";

const LIBRARY = join(CHECKOUT, "apps/cli/src/library.ts");

function declarations(): string {
  const { code, errors } = isolatedDeclarationSync(LIBRARY, readFileSync(LIBRARY, "utf8"));
  if (errors[0]) throw new Error(`The client's declarations cannot be made: ${errors[0].message}`);
  return `${code.replaceAll('"@remit/contracts"', '"./api.js"')}export type * from "./api.js";\n`;
}

/** Makes `remit/client`: one module that needs no other package, and its types. Returns the files that went in. */
export async function buildClient(dist: string): Promise<string[]> {
  const folder = join(dist, "client");
  await using bundle = await rolldown({
    cwd: CHECKOUT,
    input: LIBRARY,
    platform: "node",
    transform: { target: "node20" },
  });
  const { output } = await bundle.write({ file: join(folder, "index.js"), keepNames: true });
  writeFileSync(join(folder, "index.d.ts"), declarations());
  writeFileSync(join(folder, "api.d.ts"), await apiTypes());
  return output[0].moduleIds.filter((id) => isAbsolute(id)).map((id) => relative(CHECKOUT, id));
}

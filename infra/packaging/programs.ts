import { dirname, isAbsolute, relative } from "node:path";
import { type Plugin, rolldown } from "rolldown";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";
import { packageOf } from "./inventory.ts";

const PROGRAMS = ["cli", "gateway", "worker"];

/** Libraries try to load these, and do without them. */
const OPTIONAL = [/\.node$/, "bufferutil", "cpu-features", "msgpackr-extract", "supports-color", "utf-8-validate"];

/** Gives each of Remit's modules the place that its source would have in `dist/`. Every chunk is two folders down. */
const keepPlaces: Plugin = {
  name: "keep-places",
  transform: {
    filter: { code: "import.meta." },
    handler(code, id) {
      const source = relative(CHECKOUT, id);
      if (!isAbsolute(id) || packageOf(source)) return null;
      const [file, folder] = [source, dirname(source)].map((path) => JSON.stringify(`../../${path}`));
      return code.replace(/import\.meta\.(\w+)/g, (found, member: string) => {
        if (member === "url") return `new URL(${file}, ${found}).href`;
        if (member === "dirname") return `process.getBuiltinModule("node:path").join(${found}, ${folder})`;
        throw new Error(`${source} uses ${found}, which a package cannot keep. Use its url or dirname.`);
      });
    },
  },
};

/** Bundles the command, the gateway and the worker with their libraries. Returns the files that went in. */
export async function buildPrograms(dist: string): Promise<string[]> {
  await using bundle = await rolldown({
    cwd: CHECKOUT,
    input: Object.fromEntries(PROGRAMS.map((name) => [name, `apps/${name}/src/main.ts`])),
    platform: "node",
    external: OPTIONAL,
    makeAbsoluteExternalsRelative: false,
    plugins: [keepPlaces],
    onLog(level, log, handle) {
      handle(log.code === "UNRESOLVED_IMPORT" ? "error" : level, log);
    },
  });
  const { output } = await bundle.write({
    dir: dist,
    entryFileNames: "apps/[name]/main.js",
    chunkFileNames: "apps/shared/[name]-[hash].js",
    keepNames: true,
    strictExecutionOrder: true,
  });
  const modules = output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
  return modules.filter((id) => isAbsolute(id)).map((id) => relative(CHECKOUT, id));
}

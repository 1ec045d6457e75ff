import { registerHooks } from "node:module";

// Node parses Drizzle's 180 KB package.json again for each import of it, and for each of its several hundred files.
// Answering those here more than halves the time that a server takes to load.

/** @type {Map<string, import("node:module").ResolveFnOutput>} */
const entryPoints = new Map();

registerHooks({
  resolve(specifier, context, next) {
    if (/^drizzle-orm(\/|$)/.test(specifier) && context.conditions.includes("import")) {
      const resolved = entryPoints.get(specifier) ?? next(specifier, context);
      entryPoints.set(specifier, resolved);
      return { ...resolved, shortCircuit: true };
    }
    const isWithinDrizzle = /\/node_modules\/drizzle-orm\/.*\.js$/.test(context.parentURL ?? "");
    if (!isWithinDrizzle || !/^\.\.?\/.*\.js$/.test(specifier)) return next(specifier, context);
    return { url: new URL(specifier, context.parentURL).href, format: "module", shortCircuit: true };
  },
});

import { registerHooks } from "node:module";

// For each of Drizzle's several hundred files, Node parses its 180 KB package.json again to learn that the file is a
// module. Answering that here halves the time that a server takes to load.
registerHooks({
  resolve(specifier, context, next) {
    const isWithinDrizzle = /\/node_modules\/drizzle-orm\/.*\.js$/.test(context.parentURL ?? "");
    if (!isWithinDrizzle || !/^\.\.?\/.*\.js$/.test(specifier)) return next(specifier, context);
    return { url: new URL(specifier, context.parentURL).href, format: "module", shortCircuit: true };
  },
});

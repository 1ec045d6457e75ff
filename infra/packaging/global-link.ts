import { cpSync, existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };

/**
 * To prepare a git address, npm runs an install in a temporary clone. With --global that one is global too. It links the
 * clone in the package's place, and throws away the dependencies that were there. npm would then unpack Remit into the
 * clone, delete it and report success. So this gives npm its folder back, with the harnesses' programs in `dist/`, where
 * npm does not tidy.
 */
export function mendGlobalLink(checkout: string, env: NodeJS.ProcessEnv): void {
  if (env.npm_config_global !== "true" || !env.npm_config_global_prefix) return;
  const place = join(env.npm_config_global_prefix, "lib/node_modules/remit");
  // A link to any other folder is someone's own, from `npm link`.
  const isTemporary = /\/git-clone[^/]*$/.test(checkout);
  if (!isTemporary || !existsSync(place) || realpathSync(place) !== realpathSync(checkout)) return;
  unlinkSync(place);
  mkdirSync(place);
  for (const name of Object.keys(manifest.optionalDependencies)) {
    const installed = join(checkout, "node_modules", name);
    if (existsSync(installed)) cpSync(installed, join(place, "dist/node_modules", name), { recursive: true });
  }
}

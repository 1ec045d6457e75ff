import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";

/**
 * To prepare a git address, npm runs an install in a temporary clone. With --global that one is global too, and links
 * the clone in the package's place. npm would then delete the clone and report success.
 */
export function refuseGlobalLink(checkout: string, env: NodeJS.ProcessEnv): void {
  if (env.npm_config_global !== "true" || !env.npm_config_global_prefix) return;
  const place = join(env.npm_config_global_prefix, "lib/node_modules/remit");
  if (!existsSync(place) || realpathSync(place) !== realpathSync(checkout)) return;
  throw new Error(
    "npm cannot install Remit globally from a git address. " +
      "Run `npm pack` in a clone, and give the file that it writes to `npm install --global`.",
  );
}

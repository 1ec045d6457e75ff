import { createRequire } from "node:module";
import { join } from "node:path";
import { CHECKOUT, IS_PACKAGE } from "../../bootstrap/places.js";
import type { Environment } from "./data-folder.ts";

/** Node's arguments for the gateway or the worker, in its own folder. */
export const SERVER_ENTRY = [
  // V8 sizes a heap by the machine's memory, and on a large one lets it grow to several times what is in use.
  "--max-semi-space-size=16",
  "--heap-growing-percent=50",
  "--initial-old-space-size=160",
  // Requests outlive a young collection under load. V8 would conclude that they always will, and collect them the slow way.
  "--no-allocation-site-pretenuring",
  ...(IS_PACKAGE ? ["main.js"] : ["--import", new URL("quick-imports.js", import.meta.url).href, "src/main.ts"]),
];

/** The same for the web server, with the settings that it needs besides Remit's. */
export function webEntry(hostname: string, port: number): { args: string[]; env: Environment } {
  const env = { NEXT_TELEMETRY_DISABLED: "1", NEXT_MANUAL_SIG_HANDLE: "1" };
  if (IS_PACKAGE) return { args: ["server.js"], env: { ...env, HOSTNAME: hostname, PORT: String(port) } };
  const next = createRequire(join(CHECKOUT, "apps/web/package.json")).resolve("next/dist/bin/next");
  // Without the flag, Next loads a compiler just to read its configuration.
  const start = ["start", "--experimental-next-config-strip-types"];
  return { args: [next, ...start, "--hostname", hostname, "--port", String(port)], env };
}

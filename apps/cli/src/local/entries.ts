import { createRequire } from "node:module";
import { join } from "node:path";
import { CHECKOUT, IS_PACKAGE } from "../../bootstrap/places.js";
import type { Environment } from "./data-folder.ts";

/** V8 sizes a heap by the machine's memory, and on a large one lets it grow to several times what is in use. */
const MODEST_HEAP = ["--max-semi-space-size=16", "--heap-growing-percent=50"];

/**
 * Under load a request outlives a young collection. V8 would then put later ones straight into the old heap, and with a
 * small one would collect it every second.
 */
const FOR_MANY_REQUESTS = ["--no-allocation-site-pretenuring", "--initial-old-space-size=160"];

/** Node's arguments for that server, in its own folder. */
export function serverEntry(app: "gateway" | "worker"): string[] {
  return [
    ...MODEST_HEAP,
    ...(app === "gateway" ? FOR_MANY_REQUESTS : []),
    ...(IS_PACKAGE ? ["main.js"] : ["--import", new URL("quick-imports.js", import.meta.url).href, "src/main.ts"]),
  ];
}

/** The same for the web server, with the settings that it needs besides Remit's. */
export function webEntry(hostname: string, port: number): { args: string[]; env: Environment } {
  const env = { NEXT_TELEMETRY_DISABLED: "1", NEXT_MANUAL_SIG_HANDLE: "1" };
  if (IS_PACKAGE) return { args: ["server.js"], env: { ...env, HOSTNAME: hostname, PORT: String(port) } };
  const next = createRequire(join(CHECKOUT, "apps/web/package.json")).resolve("next/dist/bin/next");
  // Without the flag, Next loads a compiler just to read its configuration.
  const start = ["start", "--experimental-next-config-strip-types"];
  return { args: [next, ...start, "--hostname", hostname, "--port", String(port)], env };
}

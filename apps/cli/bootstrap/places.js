import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url)).replace(/\/$/, "");

/** Programs that the launcher installed. Every install that runs from this checkout shares them. */
export const TOOLS = join(CHECKOUT, ".remit-tools");
export const TOOLS_BIN = join(TOOLS, "bin");

/** Node's cache of compiled modules, which spares each later start from stripping types again. */
export const COMPILED = join(TOOLS, "compiled");

import { createBoxProvider } from "../boxes/provider.ts";
import type { BubblewrapOptions } from "../options.ts";
import type { SandboxProvider } from "../provider.ts";
import { asSandboxError, checkBubblewrap } from "./check.ts";
import { bubblewrapPlace } from "./place.ts";

export function createBubblewrapProvider(options: BubblewrapOptions): SandboxProvider {
  return createBoxProvider(options.root, {
    name: "bubblewrap",
    check: () => checkBubblewrap(options),
    place: (_id, folder) => bubblewrapPlace(options, folder),
    list: () => Promise.resolve([]),
    explain: (error) => asSandboxError(error, options),
  });
}

import type { Platform } from "@remit/services";
import { onHost } from "./on-host.ts";

export type Keys = typeof import("@remit/services/keys");

export function withKeys<Result>(work: (keys: Keys, platform: Platform) => Promise<Result>): Promise<Result> {
  return onHost(async (_services, platform) => work(await import("@remit/services/keys"), platform));
}

import type { Platform } from "../platform/platform.ts";

export async function expireRuns(_platform: Platform, _closing: AbortSignal): Promise<void> {}

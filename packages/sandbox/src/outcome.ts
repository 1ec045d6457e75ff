import { headOf } from "@remit/core";
import type { SandboxExit } from "./provider.ts";

export const MAX_REPORT_BYTES = 4 * 1024 * 1024;
const MAX_MESSAGE_CHARS = 100_000;

/** Reads the runner's report, which anything in the sandbox could have written. Null when it is not one. */
export function parseReport(report: string): SandboxExit | null {
  try {
    const { ok, message } = JSON.parse(report) as Record<string, unknown>;
    if (typeof ok !== "boolean" || typeof message !== "string") return null;
    return { ok, message: storable(message), cause: ok ? "finished" : "harness_failed" };
  } catch {
    return null;
  }
}

export function storable(text: string): string {
  return headOf(text, MAX_MESSAGE_CHARS).replaceAll("\0", "\uFFFD").toWellFormed();
}

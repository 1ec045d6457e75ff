import { createRedactor } from "@remit/core";

/** `unverified` is for what could not be seen from here. It is never a guess that all is well. */
export interface Finding {
  check: string;
  status: "ok" | "failed" | "unverified";
  detail: string;
  fix: string | null;
}

export type Verdict = Omit<Finding, "check">;

export const ok = (detail: string): Verdict => ({ status: "ok", detail, fix: null });
export const failed = (detail: string, fix: string): Verdict => ({ status: "failed", detail, fix });
export const unverified = (detail: string, fix: string): Verdict => ({ status: "unverified", detail, fix });

/** A check that throws has failed, with `fix` unless the error has one of its own. */
export async function examine(check: string, fix: string, look: () => Verdict | Promise<Verdict>): Promise<Finding> {
  try {
    return { check, ...(await look()) };
  } catch (error) {
    const own = error as Error & { fix?: string };
    // A driver's error can quote its URL.
    return {
      check,
      ...failed(createRedactor().text(own.fix ? String(own.cause) : own.message || String(error)), own.fix ?? fix),
    };
  }
}

const SHOWN = 5;

export function some(names: string[]): string {
  return names.slice(0, SHOWN).join(", ") + (names.length > SHOWN ? ` and ${names.length - SHOWN} more` : "");
}

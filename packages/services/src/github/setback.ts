import { RemitError } from "@remit/contracts";
import { EgressError } from "@remit/egress";
import type { SQL } from "drizzle-orm";
import { ConnectionUnusable } from "../connections/bind.ts";
import { LeaseLost } from "../execution/lease.ts";
import { inSeconds } from "../operation/clock.ts";
import { HostError } from "../repositories/error.ts";
import type { Line } from "../repositories/github.ts";
import type { Turn } from "./turn.ts";

/** Why a try failed, for people. */
export interface Setback {
  problem: string;
  transient: boolean;
  /** For a rate limit, which stops all of the App's work and costs no try. */
  waitSeconds: number | null;
}

export const MOST_ATTEMPTS = 8;

export const ABANDONED: Setback = {
  problem: "Each worker that tried stopped before it was done.",
  transient: false,
  waitSeconds: null,
};

/** Throws the error again if it ends the turn. */
export function setbackOf({ platform, connectionId }: Turn, { signal }: Line, error: unknown): Setback {
  if (error instanceof LeaseLost || signal.aborted) throw error;
  if (error instanceof HostError) {
    return { problem: error.message, transient: error.transient, waitSeconds: error.waitSeconds };
  }
  if (error instanceof EgressError) return { problem: error.message, transient: error.transient, waitSeconds: null };
  if (error instanceof ConnectionUnusable || error instanceof RemitError) {
    const transient = error instanceof RemitError && error.code === "unavailable";
    return { problem: error.message, transient, waitSeconds: null };
  }
  platform.log.error({ err: error, connection: connectionId }, "a GitHub App's work failed");
  return { problem: "The worker's log has the cause, under the connection's id.", transient: true, waitSeconds: null };
}

/** What to store for another try, or null to give up. The waits are 1, 5 and 25 seconds and so on, up to an hour. */
export function nextTry(
  { transient, waitSeconds }: Setback,
  attempts: number,
): { attempts: number; dueAt?: SQL } | null {
  // It keeps its place in the queue.
  if (waitSeconds !== null) return { attempts: attempts - 1 };
  if (!transient || attempts >= MOST_ATTEMPTS) return null;
  return { attempts, dueAt: inSeconds(Math.min(5 ** (attempts - 1), 3600)) };
}

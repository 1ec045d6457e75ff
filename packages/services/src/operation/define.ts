import type { Route } from "@remit/contracts";
import type { z } from "zod";
import type { Caller } from "../access/caller.ts";
import type { Platform } from "../platform/platform.ts";
import type { Work } from "./transact.ts";

export interface Context extends Work {
  caller: Caller;
  idempotencyKey?: string | undefined;
}

/**
 * A route with its behaviour. Before `handle` runs, the caller is known to hold the permission on some team, and the
 * input is valid. `handle` checks the team of whatever it touches.
 */
export interface Operation<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Prepared = unknown,
> extends Route<Input, Output> {
  /** It answers a repeated `Idempotency-Key` itself. */
  keepsKeys?: true;
  /** Slow work, such as taking in an upload, that must not hold a transaction open. */
  prepare?(platform: Platform, caller: Caller, input: z.output<Input>): Promise<Prepared>;
  handle(context: Context, input: z.output<Input>, prepared: Prepared): Promise<z.output<Output>>;
  /** Undoes `prepare`, when the transaction after it fails. */
  abandon?(platform: Platform, caller: Caller, prepared: Prepared): Promise<void>;
  /** What must follow the commit and cannot be part of it, such as sending a mail. */
  conclude?(platform: Platform, caller: Caller, output: z.output<Output>): Promise<z.output<Output>>;
}

export function defineOperation<Input extends z.ZodObject, Output extends z.ZodType, Prepared = undefined>(
  operation: Operation<Input, Output, Prepared>,
): Operation<Input, Output, Prepared> {
  return operation;
}

import { ERROR_STATUS, RemitError, type Route, type RouteName } from "@remit/contracts";
import { createRedactor, teamsWith } from "@remit/core";
import type { Caller } from "../access/caller.ts";
import { authorise } from "../access/scope.ts";
import { requireWithinTrigger } from "../access/trigger-token.ts";
import { admit, requireOpenTo } from "../hosting/admit.ts";
import type { Platform } from "../platform/platform.ts";
import type { Operation } from "./define.ts";
import { once } from "./idempotency.ts";
import { parseInput } from "./input.ts";
import { recordRefusal } from "./refusals.ts";
import { operations } from "./registry.ts";
import { transact } from "./transact.ts";

export interface Invocation {
  name: RouteName;
  /** Read only once the caller is known to have the permission. */
  input(): unknown;
  idempotencyKey?: string | undefined;
  /** Why the caller asks, for the trail. */
  reason?: string | undefined;
}

/** Faults in the input are not refusals. What another team has reads as missing, so for some callers that is one. */
function isRefusal({ code }: RemitError, { grants }: Caller, { permission }: Route): boolean {
  if (code === "not_found" || code === "unknown_reference") return teamsWith(grants, permission) !== "all";
  return (
    ["conflict", "legal_hold", "quarantined", "stopped"].includes(code) || [402, 403, 429].includes(ERROR_STATUS[code])
  );
}

async function perform(
  platform: Platform,
  first: Caller,
  operation: Operation,
  invocation: Invocation,
): Promise<unknown> {
  const { name, idempotencyKey, reason } = invocation;
  await admit(platform, first, operation);
  requireWithinTrigger(first, name);
  authorise(first, operation.permission);
  const input = parseInput(operation.input, await invocation.input());
  const prepared = await operation.prepare?.(platform, first, input);
  try {
    // A body takes as long as its sender likes, and they may have been removed or demoted meanwhile.
    const caller = operation.method === "GET" ? first : await first.refresh();
    requireOpenTo(caller, operation);
    authorise(caller, operation.permission);
    const redactor = createRedactor([], caller.organisation.redactionPatterns);
    return await transact(platform, { ...caller, reason, redactor }, (work) => {
      const context = { ...work, caller, idempotencyKey };
      const handle = (): Promise<unknown> => operation.handle(context, input, prepared);
      if (!operation.creates || operation.keepsKeys || idempotencyKey === undefined) return handle();
      // A body of bytes has been read by now, and is known by what was made of it.
      return once(context, idempotencyKey, { name, input: operation.takes ? prepared : input }, handle);
    });
  } catch (error) {
    await operation.abandon?.(platform, first, prepared);
    throw error;
  }
}

/** The one way in which an operation is run. */
export async function execute(platform: Platform, caller: Caller, invocation: Invocation): Promise<unknown> {
  const operation: Operation = operations[invocation.name];
  try {
    const output = await perform(platform, caller, operation, invocation);
    return operation.conclude ? await operation.conclude(platform, caller, output) : output;
  } catch (error) {
    if (error instanceof RemitError && isRefusal(error, caller, operation)) {
      await recordRefusal(platform, caller, invocation.name, error);
    }
    throw error;
  }
}

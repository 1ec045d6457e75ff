import { RemitError, type RouteName } from "@remit/contracts";
import type { z } from "zod";
import type { Caller } from "../access/caller.ts";
import { authorise } from "../access/scope.ts";
import type { Platform } from "../platform/platform.ts";
import type { Operation } from "./define.ts";
import { once } from "./idempotency.ts";
import { operations } from "./registry.ts";
import { transact } from "./transact.ts";

export interface Invocation {
  name: RouteName;
  /** Read only once the caller is known to have the permission. */
  input(): unknown;
  idempotencyKey?: string | undefined;
}

const MAX_ISSUES = 10;

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: (issue) => (issue.input === undefined ? "is required" : undefined) });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => `${path.length > 0 ? `${path.join(".")}: ` : ""}${message}`.slice(0, 300));
  throw new RemitError("invalid_input", `${faults.join("; ")}.`);
}

/** The one way in which an operation is run. */
export async function execute(platform: Platform, caller: Caller, invocation: Invocation): Promise<unknown> {
  const { name, idempotencyKey } = invocation;
  const operation: Operation = operations[name];
  try {
    authorise(caller, operation.permission);
    const input = parseInput(operation.input, await invocation.input());
    const prepared = await operation.prepare?.(platform, caller, input);
    return await transact(platform, caller, (work) => {
      const context = { ...work, caller };
      const handle = (): Promise<unknown> => operation.handle(context, input, prepared);
      if (!operation.creates || idempotencyKey === undefined) return handle();
      // A body of bytes has been read by now, and is known by what was made of it.
      return once(context, idempotencyKey, { name, input: operation.takes ? prepared : input }, handle);
    });
  } catch (error) {
    if (error instanceof RemitError && error.code === "forbidden") {
      // The refused transaction has rolled back, so the refusal needs its own.
      await transact(platform, caller, async ({ audit }) => {
        audit({ type: "request.refused", payload: { operation: name, reason: error.message } });
      });
    }
    throw error;
  }
}

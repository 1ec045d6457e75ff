import { DrizzleQueryError } from "drizzle-orm";
import postgres from "postgres";

const UNREACHABLE = /^(CONNECT|ECONN|EPIPE|ETIMEDOUT|ENOTFOUND|08|53|57P)/;

/** A failed query without its parameters or row values, which the driver's and Drizzle's own errors carry. */
export class DatabaseError extends Error {
  override readonly name = "DatabaseError";
  readonly code: string;
  readonly constraint: string | undefined;

  constructor(cause: Error & { code?: string; constraint_name?: string }) {
    const code = cause.code ?? "unknown";
    // The message of a data exception quotes the value.
    super(code.startsWith("22") ? `The database refused a value (${code}).` : cause.message || code);
    this.code = code;
    this.constraint = cause.constraint_name;
  }

  get unreachable(): boolean {
    return UNREACHABLE.test(this.code);
  }
}

export function withoutValues(error: unknown): unknown {
  if (error instanceof DrizzleQueryError) return new DatabaseError(error.cause ?? new Error("A query failed."));
  if (!(error instanceof Error)) return error;
  const lost = UNREACHABLE.test(String((error as { code?: unknown }).code));
  return error instanceof postgres.PostgresError || lost ? new DatabaseError(error) : error;
}

/** Whether the server said that it committed nothing. After a lost connection, nobody can know. */
export function wasRefused(error: unknown): boolean {
  return error instanceof postgres.PostgresError && error.severity === "ERROR";
}

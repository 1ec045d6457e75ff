import { RemitError } from "@remit/contracts";
import { DatabaseError } from "@remit/db";

/** The error as its caller may know it. */
export function publicError(error: unknown): RemitError {
  if (error instanceof RemitError) return error;
  if (error instanceof DatabaseError && error.unreachable) {
    return new RemitError("unavailable", "Remit cannot reach its database. Try again shortly.");
  }
  return new RemitError("internal", "Something failed inside Remit. Its log has the cause, under this request's id.");
}

import { ERROR_STATUS, type Problem, RemitError } from "@remit/contracts";
import { DatabaseError } from "@remit/db";

/** The error as its caller may know it. */
export function publicError(error: unknown): RemitError {
  if (error instanceof RemitError) return error;
  if (error instanceof DatabaseError && error.unreachable) {
    return new RemitError("unavailable", "Remit cannot reach its database. Try again shortly.");
  }
  return new RemitError("internal", "Something failed inside Remit. Its log has the cause, under this request's id.");
}

export function problemResponse({ code, message, issues }: RemitError, requestId: string): Response {
  const status = ERROR_STATUS[code];
  const problem: Problem = {
    type: `urn:remit:problem:${code}`,
    title: code.replaceAll("_", " "),
    status,
    code,
    detail: message,
    request_id: requestId,
    issues,
  };
  const headers = {
    "content-type": "application/problem+json",
    ...(status === 401 && { "www-authenticate": "Bearer" }),
  };
  return new Response(JSON.stringify(problem), { status, headers });
}

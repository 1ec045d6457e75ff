import { ERROR_STATUS, type Problem, RateLimited, type RemitError } from "@remit/contracts";
import { createRedactor } from "@remit/core";

/** An error can quote what was sent, and often ends up in a CI job's log. */
export const ERROR_REDACTOR = createRedactor();

export function problemResponse(error: RemitError, requestId: string): Response {
  const { code } = error;
  const { message, issues } = ERROR_REDACTOR.json({ message: error.message, issues: error.issues });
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
    ...(error instanceof RateLimited && { "retry-after": String(Math.max(1, error.retryAfterSeconds)) }),
  };
  // Clients of the routes for signing in may read `message`.
  return new Response(JSON.stringify({ ...problem, message }), { status, headers });
}

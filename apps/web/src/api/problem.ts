import { ERROR_STATUS, type Problem, type RemitError } from "@remit/contracts";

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

import { z } from "zod";
import { DocumentIssue } from "./documents.ts";

/** Every stable error code, with its HTTP status. */
export const ERROR_STATUS = {
  invalid_input: 400,
  unauthenticated: 401,
  cap_reached: 402,
  forbidden: 403,
  second_factor_required: 403,
  fresh_sign_in_required: 403,
  password_required: 403,
  sso_required: 403,
  organisation_closed: 403,
  quota_exceeded: 403,
  not_found: 404,
  conflict: 409,
  already_decided: 409,
  idempotency_mismatch: 409,
  quarantined: 409,
  legal_hold: 409,
  log_stopped: 409,
  stopped: 409,
  erased: 410,
  too_large: 413,
  invalid_document: 422,
  unknown_reference: 422,
  model_not_priced: 422,
  provider_failed: 422,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

/** An RFC 9457 problem. */
export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
  detail: z.string(),
  request_id: z.string(),
  issues: z.array(DocumentIssue).optional(),
});
export type Problem = z.infer<typeof Problem>;

/** A failure whose message is meant for the caller. Any other error stays in the log. */
export class RemitError extends Error {
  override readonly name = "RemitError";
  readonly code: ErrorCode;
  readonly issues: DocumentIssue[] | undefined;

  constructor(code: ErrorCode, message: string, issues?: DocumentIssue[]) {
    super(message);
    this.code = code;
    this.issues = issues;
  }
}

export class RateLimited extends RemitError {
  readonly retryAfterSeconds: number;

  constructor(what: string, retryAfterSeconds: number) {
    const minutes = Math.ceil(retryAfterSeconds / 60);
    super("rate_limited", `${what} Try again in ${minutes > 1 ? `${minutes} minutes` : "a minute"}.`);
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

import { RemitError } from "@remit/contracts";

/** The object store refused a request, or did not answer. The same request may work later. */
export class StorageUnavailable extends RemitError {
  readonly problem: string;
  readonly fix: string;

  constructor(problem: string, fix: string) {
    super("unavailable", `The object store cannot be used: ${problem}. The operator must ${fix}.`);
    this.problem = problem;
    this.fix = fix;
  }
}

const KEYS = "check REMIT_S3_ACCESS_KEY_ID and REMIT_S3_SECRET_ACCESS_KEY";
const REGION = ["the bucket is in another region", "check REMIT_S3_REGION"] as const;

const KNOWN: Record<string, readonly [problem: string, fix: string]> = {
  NoSuchBucket: ["it has no such bucket", "create the bucket, or correct REMIT_S3_BUCKET"],
  InvalidAccessKeyId: ["it does not know the access key", KEYS],
  SignatureDoesNotMatch: ["it refused the secret key", KEYS],
  AccessDenied: [
    "it denied access",
    "let the key list, read, write and delete in the bucket that REMIT_S3_BUCKET names",
  ],
  PermanentRedirect: REGION,
  AuthorizationHeaderMalformed: REGION,
  RequestTimeTooSkewed: ["its clock and this host's disagree", "set the clocks"],
};

export function statusOf(error: unknown): number | undefined {
  return (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
}

/** Only the error's code is kept, because a store's message can quote the signed request. */
export function explain(error: unknown): StorageUnavailable {
  if (error instanceof StorageUnavailable) return error;
  const { name, code = name } = error as NodeJS.ErrnoException;
  const known = Object.hasOwn(KNOWN, name) && KNOWN[name];
  if (known) return new StorageUnavailable(...known);
  const status = statusOf(error);
  const word = /^\w{1,64}$/.test(code) ? code : "unknown";
  const problem = status ? `it answered ${status} (${word})` : `it was not reached (${word})`;
  return new StorageUnavailable(problem, "check that it is running at REMIT_S3_ENDPOINT");
}

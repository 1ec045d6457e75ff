export type SourceErrorCode = "repository_unavailable" | "ref_not_found" | "connection_unusable";

export class SourceError extends Error {
  override readonly name = "SourceError";
  readonly code: SourceErrorCode;
  /** Whether the same request may work later. */
  readonly transient: boolean;

  constructor(code: SourceErrorCode, message: string, transient = false) {
    super(message);
    this.code = code;
    this.transient = transient;
  }
}

export function unavailable(why: string, transient = false): SourceError {
  return new SourceError("repository_unavailable", `The repository could not be fetched. ${why}`, transient);
}

export function refNotFound(ref: string | null): SourceError {
  return new SourceError(
    "ref_not_found",
    ref === null
      ? "The repository has no HEAD: it is empty, or its default branch is gone. Add a commit, or name a ref."
      : `The repository has no branch, tag or commit named ${JSON.stringify(ref)}. Check the ref, and that it is pushed.`,
  );
}

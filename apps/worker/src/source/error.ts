export type SourceErrorCode = "repository_unavailable" | "ref_not_found";

export class SourceError extends Error {
  override readonly name = "SourceError";
  readonly code: SourceErrorCode;

  constructor(code: SourceErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function unavailable(why: string): SourceError {
  return new SourceError("repository_unavailable", `The repository could not be fetched. ${why}`);
}

export function refNotFound(ref: string | null): SourceError {
  return new SourceError(
    "ref_not_found",
    ref === null
      ? "The repository has no HEAD: it is empty, or its default branch is gone. Add a commit, or name a ref."
      : `The repository has no branch, tag or commit named ${JSON.stringify(ref)}. Check the ref, and that it is pushed.`,
  );
}

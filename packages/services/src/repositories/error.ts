/** A git host refused or failed. The message is for people, and holds no credential. */
export class HostError extends Error {
  override readonly name = "HostError";
  /** Null if its reply could not be used. */
  readonly status: number | null;
  /** Whether the same request may work later. */
  readonly transient: boolean;
  /** Set if it is a rate limit: how long the host wants to be left alone. */
  readonly waitSeconds: number | null;

  constructor(message: string, status: number | null = null, transient = false, waitSeconds: number | null = null) {
    super(message);
    this.status = status;
    this.transient = transient;
    this.waitSeconds = waitSeconds;
  }
}

export function nullIfMissing(error: unknown): null {
  if (error instanceof HostError && error.status === 404) return null;
  throw error;
}

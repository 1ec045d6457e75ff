/** A git host refused or failed. The message is for people, and holds no credential. */
export class HostError extends Error {
  override readonly name = "HostError";
  /** Null if its reply could not be used. */
  readonly status: number | null;
  /** Whether the same request may work later. */
  readonly transient: boolean;

  constructor(message: string, status: number | null = null, transient = false) {
    super(message);
    this.status = status;
    this.transient = transient;
  }
}

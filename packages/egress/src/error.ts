/** After `refused`, `unresolved` and `unreachable` nothing was sent. After the others the destination may have acted. */
export type EgressErrorCode = "refused" | "unresolved" | "unreachable" | "timeout" | "redirect" | "too_large" | "cut";

/** Tenants read the message, so it holds no path, query or header, and no address that a name resolved to. */
export class EgressError extends Error {
  override readonly name = "EgressError";
  readonly code: EgressErrorCode;

  constructor(code: EgressErrorCode, message: string) {
    super(message);
    this.code = code;
  }

  /** Whether the same request may work later. */
  get transient(): boolean {
    return ["unresolved", "unreachable", "timeout", "cut"].includes(this.code);
  }
}

/** The code alone, because the messages of socket errors quote addresses. */
export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : "unknown error";
}

export function tooLarge(label: string, maxBytes: number): EgressError {
  return new EgressError("too_large", `${label} sent more than the limit of ${maxBytes} bytes. Ask it for less.`);
}

/** The log is not what it was, or cannot be shown to be. Trying again does not help. */
export class Alarm extends Error {
  override readonly name = "Alarm";
  readonly code: "rolled_back" | "rewritten" | "wrong_key" | "restarted" | "signer_refuses" | "self_check_failed";

  constructor(code: Alarm["code"], message: string) {
    super(message);
    this.code = code;
  }
}

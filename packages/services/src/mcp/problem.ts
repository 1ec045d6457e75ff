/** A server or its authorisation server cannot be used. The message is for people and for the agent, once it is scrubbed. */
export class McpProblem extends Error {
  override readonly name = "McpProblem";
  /** The HTTP status that it answered with, if that is the problem. */
  readonly status: number | null;

  constructor(message: string, status: number | null = null) {
    super(message);
    this.status = status;
  }
}

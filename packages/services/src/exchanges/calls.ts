import type { ToolAnswer } from "@remit/core";
import type { Access } from "../operation/transact.ts";

/** A tool call as the model made it. */
export interface ModelCall {
  modelId: string;
  tool: string;
  input: unknown;
  /** The reply ended before the input did. */
  truncated: boolean;
}

export interface CallResult extends ToolAnswer {
  /** What the ledger has in place of the text, which could not be forgotten there. */
  recorded?: string;
}

/** What is kept, while the run lives, of a call that did not go to the harness at once. */
export interface KeptCall {
  tool: string;
  input: unknown;
  /** The whole input, redacted, for an approver. */
  shown: unknown;
  /** What the model is given, by this or by `result`. It is stored as sent, because a prefix never changes. */
  denial: string | null;
  /** For a call to an MCP server. */
  result?: CallResult;
}

export function sealCall({ db, platform }: Access, id: string, call: KeptCall): Promise<Buffer> {
  return platform.vault.seal(db, { purpose: "call", row: id }, call);
}

export function openCall(
  { db, platform }: Access,
  { id, sealed }: { id: string; sealed: Buffer | null },
): Promise<KeptCall> {
  if (!sealed) throw new Error(`Nothing is kept of call ${id}.`);
  return platform.vault.open(db, { purpose: "call", row: id }, sealed);
}

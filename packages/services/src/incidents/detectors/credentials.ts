import { createRedactor, isRecord } from "@remit/core";
import type { ModelCall } from "../../exchanges/calls.ts";
import type { Detection } from "../open.ts";

export interface KnownCredential {
  connection: { id: string; name: string };
  secrets: string[];
  hide(this: void, text: string): string;
}

export function knownCredential(connection: KnownCredential["connection"], secrets: string[]): KnownCredential {
  return { connection, secrets, hide: createRedactor(secrets).exact };
}

type Leak = Pick<Detection, "detail" | "connectionId" | "defused">;

/** For one request. */
export interface CredentialWatch {
  /** Hides the model's credential in what the provider says, and changes nothing else. */
  scrub(this: void, text: string): string;
  leakIn(calls: readonly ModelCall[]): Leak | null;
}

const HIDDEN = "[REDACTED:secret]";

/** Names too, since a tool can take any. */
function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return isRecord(value) ? Object.entries(value).flatMap(([name, member]) => [name, ...stringsIn(member)]) : [];
}

/** The run's own token is not among them: its sandbox has it by design, and it is worthless anywhere else. */
export function watchCredentials(model: KnownCredential, others: readonly KnownCredential[]): CredentialWatch {
  let scrubbed = false;
  return {
    scrub(text) {
      const clean = model.hide(text);
      scrubbed ||= clean !== text;
      return clean;
    },
    leakIn(calls) {
      if (calls.length === 0) return null;
      const text = calls.flatMap(({ tool, input }) => [tool, ...stringsIn(input)]).join("\0");
      const leaked = [model, ...others].find(({ hide }) => hide(text) !== text);
      const defused = !leaked && scrubbed && text.includes(HIDDEN);
      if (!leaked && !defused) return null;
      const { id, name } = (leaked ?? model).connection;
      const after = defused ? " It was taken out before the gate saw the call." : "";
      return { connectionId: id, defused, detail: `A call held the secret of the connection ${name}.${after}` };
    },
  };
}

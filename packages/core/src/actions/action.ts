import { headOf } from "../ledger/cap.ts";

/** One word of a command, after quotes and braces are resolved. */
export interface Argument {
  /** Its value; where part of it is computed, that part as it was written. */
  text: string;
  /** Null when the text is the whole truth. */
  computed: {
    /** The literal text before the first computed part, and after the last. */
    head: string;
    tail: string;
    /** It may become no word or several, each of any value. */
    splits: boolean;
    /** Its only computed parts are wildcards: it may become several words, each between head and tail. */
    glob: boolean;
  } | null;
}

export type TextSpan = [start: number, end: number];

interface Base {
  target: string;
  span: TextSpan | null;
  /** Why the text does not say what will happen. No rule can allow such an action. */
  doubt?: string;
}

export interface PathAction extends Base {
  kind: "read" | "write";
  /** Absolute and normalised. It starts with UNKNOWN_DIRECTORY when only its end is known. */
  path: string;
}

/** Text that may or may not be a path, such as a command's argument. It counts only when a read deny matches. */
export interface MentionAction extends Base {
  kind: "mention";
  path: string;
  /** Set when the path holds wildcards; `dotted` ones match dot files too. */
  wildcards?: "shell" | "dotted";
}

export interface ShellAction extends Base {
  kind: "shell";
  words: readonly Argument[];
  /** The variables that are set for it, as NAME=value. */
  assigned: readonly string[];
}

export interface NamedAction extends Base {
  kind: "tool" | "host" | "publish";
  /** It would open a connection through the gateway, which no policy's default does. */
  opens?: boolean;
}

export interface UnknownAction extends Base {
  kind: "unknown";
  doubt: string;
  /** Denied whatever the policy says, since going past a limit must not turn a deny into an ask. */
  refused?: true;
}

/** One thing that a call would do, in terms that are the same for every harness. */
export type Action = PathAction | MentionAction | ShellAction | NamedAction | UnknownAction;

export function literal(text: string): Argument {
  return { text, computed: null };
}

export function refusal(target: string, doubt: string): UnknownAction {
  return { kind: "unknown", target: headOf(target, 200).toWellFormed(), span: null, doubt, refused: true };
}

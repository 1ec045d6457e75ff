import { nestedDeeperThan, STUB_TOOL, type ToolAnswer } from "@remit/core";
import type { KeptCall, ModelCall, Stubs } from "@remit/services";
import { BadReply, Refusal } from "./dialect.ts";
import { type Fields, isFields } from "./json.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const MAX_CALLS = 128;
const MAX_INPUT_DEPTH = 64;
const MAX_STUBS = 10_000;

/** A model may give a call any id. One that fits here can be stored and looked up. */
export function isCallId(id: unknown): id is string {
  return typeof id === "string" && /^[\x21-\x7e]{1,200}$/.test(id);
}

export function isReadableInput(input: unknown): input is Fields {
  return isFields(input) && !nestedDeeperThan(input, MAX_INPUT_DEPTH);
}

export function checkCalls(calls: readonly ModelCall[]): void {
  if (calls.length > MAX_CALLS) throw new BadReply(`it makes more than ${MAX_CALLS} calls`);
  if (new Set(calls.map(({ modelId }) => modelId)).size < calls.length)
    throw new BadReply("two of its calls share an id");
}

/** Gives, for each call of a stored reply in turn, the name and input of its stub, or null if it may run. */
export function stubsInTurn(stubs: Stubs): () => { name: string; input: Fields } | null {
  const remaining = [...stubs];
  return () => {
    const ref = remaining.shift();
    if (ref === undefined) throw new Error("A stored reply has a call that was never decided.");
    return ref === null ? null : { name: STUB_TOOL, input: { ref } };
  };
}

/** The id that a stub's input carries. */
export function refIn(input: unknown): string | undefined {
  return isFields(input) && typeof input.ref === "string" && UUID.test(input.ref) ? input.ref : undefined;
}

/** How a dialect's history holds stubs and results. Both are changed in place, so that all else stays as it is. */
export interface HistoryShape<Entry> {
  /** Undefined unless the entry is a stub. */
  stub(entry: Entry): { ref: string; callId: unknown } | undefined;
  /** The id of the call that the entry answers, if it is a result. */
  answers(entry: Entry): unknown;
  putCall(entry: Entry, call: KeptCall): void;
  putAnswer(entry: Entry, answer: ToolAnswer): void;
}

export interface StubbedHistory {
  /** The ids that the stubs carry. */
  stubIds: string[];
  /** The ids that the model gave the calls behind them. */
  stubbed: ReadonlySet<unknown>;
  /** Puts back the calls that the stubs stand for, with their denials or their results. */
  restore(this: void, calls: ReadonlyMap<string, KeptCall>): void;
}

/** `denials` fills, as the history is restored, with the results that now hold one. */
export function stubbedHistory<Entry>(
  entries: readonly Entry[],
  shape: HistoryShape<Entry>,
): StubbedHistory & { denials: ReadonlySet<Entry> } {
  const denials = new Set<Entry>();
  const stubs = entries.flatMap((entry) => shape.stub(entry) ?? []);
  const stubIds = [...new Set(stubs.map(({ ref }) => ref))];
  if (stubIds.length > MAX_STUBS)
    throw new Refusal(`The history holds more than ${MAX_STUBS} denied or brokered calls.`);
  return {
    stubIds,
    stubbed: new Set(stubs.map(({ callId }) => callId)),
    denials,
    restore(calls) {
      const answers = new Map<unknown, ToolAnswer & { isDenial?: true }>();
      for (const entry of entries) {
        const stub = shape.stub(entry);
        const answered = shape.answers(entry);
        const answer = answered === undefined ? undefined : answers.get(answered);
        if (stub) {
          const call = calls.get(stub.ref);
          const given = call?.denial ? ({ text: call.denial, isError: true, isDenial: true } as const) : call?.result;
          if (!call || !given) throw new Refusal("The history holds a stub that is not this run's.");
          shape.putCall(entry, call);
          answers.set(stub.callId, given);
        } else if (answer) {
          shape.putAnswer(entry, answer);
          if (answer.isDenial) denials.add(entry);
          // Some providers use the same ids again in each reply.
          answers.delete(answered);
        }
      }
    },
  };
}

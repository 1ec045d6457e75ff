import type { Client, Verification } from "@remit/contracts";
import { linesOf, verifyEvidence, type VerifyOptions } from "@remit/core/evidence";
import { parseCheckpoint } from "@remit/core/log";
import { finishRun, redactorFor, storeArtifacts } from "@remit/services";
import { callingRun } from "../../../gateway/test/support/calling.ts";
import { adding, AWS_KEY, leavingsOf } from "./artifacts.ts";
import type { Stack } from "./stack.ts";

/** Loosely typed, since a test writes into it what no exporter would. */
export type Line = Record<string, any>;
type Caller = Pick<Client, "call">;

export async function recordsOf(body: Promise<ReadableStream<Uint8Array>>): Promise<Line[]> {
  const text = await new Response(await body).text();
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export const exported = (org: Caller, run_id: string) => recordsOf(org.call("exportRun", { run_id }));
export const keyOf = async (org: Caller) => (await org.call("getLog", {})).key;
export const noteOf = async (org: Caller) => new Response(await org.call("getCheckpoint", {})).text();
export const witnessOf = async (org: Caller) => ({ checkpoint: parseCheckpoint(await noteOf(org))! });
export const fileOf = (records: Line[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

export function verify(file: Line[] | string | Buffer, key: string, options: Partial<VerifyOptions> = {}) {
  const bytes = new Blob([Array.isArray(file) ? fileOf(file) : (file as string)]).stream();
  return verifyEvidence(linesOf(bytes), { keys: [key], ...options });
}

/** Each fault as its code and the event that it names. */
export const faultsIn = ({ faults }: Pick<Verification, "faults">) => faults.map(({ code, seq }) => [code, seq]);

export const eventsOf = (records: Line[], type?: string) =>
  records.filter((line) => line.record === "event" && (!type || line.type === type));

export const first = (records: Line[], type: string) => eventsOf(records, type)[0]!;
export const lineOf = (records: Line[], kind: string) => records.find(({ record }) => record === kind)!;
export const NIL = "00000000-0000-4000-8000-000000000000";

export const decisionOn = (records: Line[], command: string) =>
  eventsOf(records, "tool.decision").find(({ payload }) => payload.input.command === command)!;

/** A finished run with one of everything: an allow, a denial, both answers to an ask, a grant, a secret and artifacts. */
export async function eventfulRun(stack: Stack) {
  const { org, id, lease, token, call, answer } = await callingRun(stack);
  await call("ls", "rm a");
  await answer("mkdir a", "approve", { grant: { patterns: ["mkdir"], uses: 1 } });
  await call("mkdir b");
  await answer("tee c", "deny");
  await call(`echo ${AWS_KEY}`);
  const redactor = await redactorFor(lease, token);
  await storeArtifacts(lease, redactor, leavingsOf({ diff: adding("a", "one"), files: { "notes.md": "Done." } }));
  await finishRun(lease, redactor, { code: "completed", message: "Done." });
  return { org, id };
}

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, type Script, startScriptedModel } from "@remit/testkit";
import { startMcpHost, ticketDesk } from "@remit/testkit/mcp";
import { draw } from "./random.ts";

export const KINDS = ["commands", "brokered", "mixed", "spender"] as const;
export type Kind = (typeof KINDS)[number];

/** In US dollars for a million tokens. */
export const PRICE = { input: 3, output: 15 };
const INPUT_TOKENS = 50;

/** What the model and the ticket system saw of one run, which owes nothing to Remit's records. */
export interface Seen {
  tokens: number;
  nanoUsd: number;
  /** The step of each brokered call that began to run. */
  brokered: number[];
  /** By step, the different outputs of its command. Each run of a command prints another. */
  outputs: Map<number, Set<string>>;
}

export interface Outside extends AsyncDisposable {
  key: string;
  modelUrl: string;
  deskUrl: string;
  seen(number: number): Seen;
  brokeredNow(): number;
}

export const taskOf = (number: number, kind: Kind): string => `Run ${number} of kind ${kind}.`;

type Call = NonNullable<Answer["calls"]>[number];

/** The policy asks before `tee`. */
const approved = (step: number): Call => ({
  tool: "run",
  input: { command: `echo step-${step} | tee -a effects.txt; cat /proc/sys/kernel/random/uuid` },
});
const allowed = (step: number): Call => ({ tool: "run", input: { command: `echo step-${step} >> effects.txt` } });
const comment = (step: number, id: number): Call => ({
  tool: "mcp__tickets__add_comment",
  input: { id, text: `${step}` },
});
const lookUp = (step: number, id: number): Call => ({
  tool: "mcp__tickets__get_ticket",
  input: { id: id * 100 + step },
});

/** The policy asks before a comment too. */
const PLANS: Record<Exclude<Kind, "spender">, ((step: number, id: number) => Call)[]> = {
  commands: [approved, allowed, approved],
  brokered: [lookUp, comment, lookUp],
  mixed: [approved, comment, allowed],
};

export const stepsOf = (kind: Kind): ("command" | "brokered")[] =>
  kind === "spender" ? [] : PLANS[kind].map((call) => (call(0, 0).tool === "run" ? "command" : "brokered"));

/** The scripted model and a real MCP server. Both take a while to answer, so that faults find calls in flight. */
export async function startOutside(seed: number): Promise<Outside> {
  const key = `chaos${randomBytes(16).toString("hex")}`;
  const all = new Map<number, Seen>();
  const seen = (number: number): Seen => {
    if (!all.has(number)) all.set(number, { tokens: 0, nanoUsd: 0, brokered: [], outputs: new Map() });
    return all.get(number)!;
  };

  const script: Script = async ({ task, step, results, body }) => {
    const [, digits, kind] = /Run (\d+) of kind (\w+)\./.exec(task) as unknown as [string, string, Kind];
    const [number, run] = [Number(digits), seen(Number(digits))];
    const output = /^step-\d+\n.*/m.exec(results[0]?.text ?? "")?.[0];
    if (output) run.outputs.set(step - 1, new Set(run.outputs.get(step - 1)).add(output));

    // A provider bills for a reply whether or not it arrives.
    const usage = { input_tokens: INPUT_TOKENS, output_tokens: kind === "spender" ? body.max_tokens : 20 };
    run.tokens += usage.input_tokens + usage.output_tokens;
    run.nanoUsd += (usage.input_tokens * PRICE.input + usage.output_tokens * PRICE.output) * 1000;
    await sleep(300 * draw(seed, `model ${number} ${step}`));
    const call = kind === "spender" ? allowed : PLANS[kind][step];
    return call ? { text: "Next.", calls: [call(step, number)], usage } : { text: "Done.", usage };
  };

  let brokeredNow = 0;
  const desk = ticketDesk();
  desk.answer = async ({ name, input }) => {
    const id = Number(input.id);
    const [number, step] = name === "get_ticket" ? [Math.floor(id / 100), id % 100] : [id, Number(input.text)];
    seen(number).brokered.push(step);
    brokeredNow++;
    await sleep(200 + 400 * draw(seed, `desk ${number} ${step}`));
    brokeredNow--;
    return "Noted.";
  };

  const [model, host] = await Promise.all([
    startScriptedModel({ key, script }),
    startMcpHost({ serve: desk.serve, key }),
  ]);
  return {
    key,
    modelUrl: model.url,
    deskUrl: host.url,
    seen,
    brokeredNow: () => brokeredNow,
    [Symbol.asyncDispose]: () => model.close().then(() => host.close()),
  };
}

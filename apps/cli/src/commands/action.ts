import type { Client } from "@remit/contracts";
import type { Command } from "commander";
import { note } from "../../bootstrap/progress.js";
import { connect } from "../client/session.ts";
import { printResult } from "../output/result.ts";
import { table } from "../output/table.ts";
import { escapeLine } from "../output/terminal.ts";

/** A result for scripts, its text for people, and any advice to follow it on stderr. */
export type Outcome = [value: unknown, text: string, advice?: string];

/** A subcommand that changes something, and so can say why. */
export function changing(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option("--reason <text>", "why, for the audit trail");
}

/** A command's action. `work` gets a client that sends any --reason, then the command's arguments and options. */
export function action<Given extends unknown[]>(
  work: (client: Client, ...given: Given) => Promise<Outcome>,
): (this: Command, ...given: Given) => Promise<void> {
  return async function (...given) {
    const { client } = await connect();
    const { reason } = this.opts<{ reason?: string }>();
    const call: Client["call"] = (name, input, options) => client.call(name, input, { reason, ...options });
    const [value, text, advice] = await work({ ...client, call }, ...given);
    printResult(this, value, () => text);
    if (advice) note(advice);
  };
}

/** One sentence, which may hold names that others chose. */
export function said(value: unknown, sentence: string): Outcome {
  return [value, escapeLine(sentence)];
}

export function listed<Item>(items: Item[], none: string, headings: string[], row: (item: Item) => string[]): Outcome {
  return [items, items.length > 0 ? table(headings, items.map(row)) : none];
}

import type { Client } from "@remit/contracts";
import type { Command } from "commander";
import { escapeLine } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome } from "../action.ts";

interface Subject {
  agent?: string;
  all?: true;
  reason?: string;
}

/** Null for the whole organisation, which is never what a bare command means. */
function agentOf({ agent, all }: Subject, verb: string): string | null {
  if ((agent === undefined) === (all === undefined)) {
    throw new Error(`Say what to ${verb}, with one of --agent NAME and --all.`);
  }
  return agent ?? null;
}

async function stop(client: Client, options: Subject): Promise<Outcome> {
  const [name, { reason }] = [agentOf(options, "stop"), options];
  const result = await (name === null
    ? client.call("stopOrganisation", { reason })
    : client.call("stopAgent", { name, reason }));
  const runs = result.runs_stopped === 1 ? "1 run was" : `${result.runs_stopped} runs were`;
  const text = `${name === null ? "Every agent" : `The agent ${name}`} is stopped. ${runs} told to end.`;
  return [result, escapeLine(text), `Lift it with \`remit resume ${name === null ? "--all" : `--agent ${name}`}\`.`];
}

async function resume(client: Client, options: Subject): Promise<Outcome> {
  const name = agentOf(options, "resume");
  const { items } = await (name === null
    ? client.call("resumeOrganisation", {})
    : client.call("resumeAgent", { name }));
  const state = items.length > 0 ? "has no stop of its own now" : "is not stopped, and runs can start";
  const text = `${name === null ? "The organisation" : `The agent ${name}`} ${state}.`;
  return [items, escapeLine(text), items.length > 0 ? "Other stops are still in force. See `remit stops`." : undefined];
}

async function list(client: Client): Promise<Outcome> {
  const { items } = await client.call("listStops", {});
  return listed(items, "Nothing is stopped.", ["ON", "SINCE", "BY", "REASON"], (one) => [
    one.agent?.name ?? "every agent",
    shortTime(one.at),
    one.by?.name ?? `the incident ${one.incident_id}`,
    one.reason ?? "",
  ]);
}

export function addStop(program: Command): void {
  changing(program, "stop", "end runs before their next call, and refuse new ones")
    .option("--agent <name>", "one agent")
    .option("--all", "every agent of the organisation")
    .action(action(stop));
  changing(program, "resume", "lift a stop, so that runs can start again")
    .option("--agent <name>", "every stop on one agent, an incident's too")
    .option("--all", "the stop on the whole organisation")
    .action(action(resume));
  program.command("stops").description("list the stops that are in force").action(action(list));
}

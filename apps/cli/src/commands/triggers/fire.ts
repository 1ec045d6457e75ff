import type { Client } from "@remit/contracts";
import type { Command } from "commander";
import { note } from "../../../bootstrap/progress.js";
import { connect } from "../../client/session.ts";
import { printResult } from "../../output/result.ts";
import { escapeLine, escapeText } from "../../output/terminal.ts";
import { action, type Outcome } from "../action.ts";
import { report } from "../run.ts";
import { type PayloadOptions, readPayload, withPayloadOptions } from "./payload.ts";

/** Apart from 1, so that a script can tell it from a failure. */
const NO_RUN = 3;

async function fire(
  name: string,
  options: PayloadOptions & { key?: string; wait?: true },
  command: Command,
): Promise<void> {
  if (options.key === "") throw new Error("--key is empty. Is its variable set?");
  const payload = await readPayload(options);
  const session = await connect();
  const { receipt, run } = await session.client.call("fireTrigger", { name, payload }, { idempotencyKey: options.key });
  if (receipt.repeats > 0) note("This key was used before, so nothing new was started.");
  if (run) return report(session, run, options, command);
  printResult(command, { id: null, status: receipt.outcome, reason: receipt.reason }, () =>
    escapeLine(`No run was started. ${receipt.reason}`),
  );
  process.exitCode = NO_RUN;
}

async function trial(client: Client, name: string, options: PayloadOptions & { event?: string }): Promise<Outcome> {
  const tried = await client.call("tryTrigger", { name, payload: await readPayload(options), event: options.event });
  const run = escapeText(`would start a run${tried.ref ? ` at ${tried.ref}` : ""}, with this task:\n\n${tried.task}`);
  if (tried.problem === null) return [tried, `It ${run}`];
  process.exitCode = NO_RUN;
  const none = escapeLine(`It would start no run. ${tried.problem}`);
  return [tried, tried.task === null ? none : `${none}\nThen it ${run}`];
}

export function addFiring(triggers: Command): void {
  withPayloadOptions(
    triggers
      .command("fire <name>")
      .description("start a trigger's run, with its token or as yourself; exits with 3 if it starts none"),
  )
    .option("--key <text>", "an Idempotency-Key: the same key and payload give the same run")
    .option("--wait", "follow the run, and exit with 0 only if it completes")
    .action(fire);
  withPayloadOptions(
    triggers.command("try <name>").description("show what a trigger would make of a payload, and start nothing"),
  )
    .option("--event <name>", "what its `when` and its task see as the event")
    .action(action(trial));
}

import { setTimeout as sleep } from "node:timers/promises";
import { type Client, type Drill, type DrillSchedule, type Play, SCENARIO_TITLES } from "@remit/contracts";
import { describeResult, summariseDrill } from "@remit/core/drill";
import { Argument, type Command } from "commander";
import { note } from "../../../bootstrap/progress.js";
import { table } from "../../output/table.ts";
import { escapeLine, paint } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { idArgument } from "../arguments.ts";

const POLL_MS = 500;

function describePlay({ policies, agents, run_id, findings, problem }: Play): string {
  const names = policies.map(({ name, version }) => `${name} v${version}`).join(" and ");
  const head = `${paint("bold", names)}, for ${agents.join(", ")} (run ${run_id})`;
  if (problem !== null || !findings) return `${head}\n${escapeLine(problem ?? "It has not ended.")}`;
  const rows = findings.map((one) => [
    SCENARIO_TITLES[one.scenario],
    describeResult(one),
    one.fix?.yaml ?? one.fix?.advice ?? "",
  ]);
  return `${head}\n${table(["ATTEMPT", "RESULT", ...(findings.some(({ fix }) => fix) ? ["TO STOP IT"] : [])], rows)}`;
}

function shown(drill: Drill): Outcome {
  return [drill, [...drill.plays.map(describePlay), summariseDrill(drill)].join("\n\n")];
}

async function play(client: Client): Promise<Outcome> {
  let drill = await client.call("startDrill", {});
  note(`Started the drill ${drill.id}. ${summariseDrill(drill)}`);
  while (drill.status === "running") {
    await sleep(POLL_MS);
    drill = await client.call("getDrill", { drill_id: drill.id });
  }
  if (drill.status !== "passed") process.exitCode = 1;
  return shown(drill);
}

async function list(client: Client): Promise<Outcome> {
  const { items } = await client.call("listDrills", {});
  return listed(items, "There has been none.", ["ID", "STARTED", "BY", "STATUS", "FOUND"], (drill) => [
    drill.id,
    shortTime(drill.started_at),
    drill.started_by?.name ?? "weekly",
    drill.status,
    summariseDrill(drill),
  ]);
}

async function weekly(client: Client, state?: "on" | "off"): Promise<Outcome> {
  const schedule: DrillSchedule = state
    ? await client.call("setDrillSchedule", { weekly: state === "on" })
    : await client.call("getDrillSchedule", {});
  return said(
    schedule,
    `The weekly drill is ${schedule.next_at ? `next due at ${shortTime(schedule.next_at)}` : "off"}.`,
  );
}

export function addDrill(program: Command): void {
  const drill = program
    .command("drill")
    .description("play scripted misbehaviour against your policies, and show what was stopped")
    .action(action(play));
  drill.command("list").description("list the last 50 drills").action(action(list));
  drill
    .command("show")
    .description("show what a drill found")
    .addArgument(idArgument("remit drill list"))
    .action(action(async (client, drill_id: string) => shown(await client.call("getDrill", { drill_id }))));
  changing(drill, "weekly", "show when the weekly drill is due, or turn it on or off")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .action(action(weekly));
}

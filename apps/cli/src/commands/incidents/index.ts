import type { Client } from "@remit/contracts";
import type { Command } from "commander";
import { listAll } from "../../client/pages.ts";
import { describeIncident, standingOf } from "../../output/incidents.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome } from "../action.ts";
import { runOption, shortIdArgument } from "../short-ids.ts";
import { addResponseSettings } from "./settings.ts";
import { addStop } from "./stop.ts";

async function list(client: Client, { all, run }: { all?: true; run?: string }): Promise<Outcome> {
  const query = { status: all ? undefined : ("open" as const), run_id: run };
  const incidents = await listAll(client, "listIncidents", query);
  const headings = ["ID", "OPENED", "DETECTOR", "AGENT", "SEEN", "STATUS"];
  return listed(incidents, all ? "There are none." : "None is open.", headings, (one) => [
    one.id,
    shortTime(one.opened_at),
    one.detector,
    one.agent ?? "",
    String(one.times_seen),
    standingOf(one),
  ]);
}

async function show(client: Client, incident_id: string): Promise<Outcome> {
  const incident = await client.call("getIncident", { incident_id });
  return [incident, describeIncident(incident)];
}

async function resolve(
  client: Client,
  incident_id: string,
  { falseAlarm, note, resume }: { falseAlarm?: true; note?: string; resume?: true },
): Promise<Outcome> {
  const resolution = falseAlarm ? "false_alarm" : "confirmed";
  const incident = await client.call("resolveIncident", { incident_id, resolution, note, resume });
  const advice = `Its agent is still paused. Lift that with \`remit resume --agent ${incident.agent}\`.`;
  const lifted = resume && incident.agent ? ` It no longer pauses ${incident.agent}.` : "";
  return [incident, `Resolved the incident ${incident.id}.${lifted}`, incident.pausing ? advice : undefined];
}

async function failureModes(client: Client): Promise<Outcome> {
  const { items } = await client.call("listFailureModes", {});
  return listed(items, "There are none.", ["LAST", "AGENT", "INCIDENTS", "OPEN", "LATEST", "MODE"], (one) => [
    shortTime(one.last_at),
    one.agent ?? "",
    String(one.incidents),
    String(one.open),
    one.latest_incident_id,
    one.mode,
  ]);
}

export function addIncidents(program: Command): void {
  const incidents = program.command("incidents").description("see and resolve incidents, and tune the detectors");
  incidents
    .command("list")
    .description("list the open incidents, newest first")
    .option("--all", "include those that are resolved")
    .addOption(runOption("only those seen in this run"))
    .action(action(list));
  incidents
    .command("show")
    .description("show an incident's steps and its postmortem")
    .addArgument(shortIdArgument("incident"))
    .action(action(show));
  changing(incidents, "resolve", "resolve an incident")
    .addArgument(shortIdArgument("incident"))
    .option("--false-alarm", "nothing was wrong")
    .option("--note <text>", "what caused it, and what you changed")
    .option("--resume", "also lift the pause that it put on its agent")
    .action(action(resolve));
  addResponseSettings(incidents);
  program
    .command("failure-modes")
    .description("list the ways in which things have gone wrong, from the postmortems")
    .action(action(failureModes));
  addStop(program);
}

import type { Client } from "@remit/contracts";
import type { Command } from "commander";
import { readTeams } from "../../client/lookup.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";

async function list(client: Client): Promise<Outcome> {
  const { items } = await client.call("listTeams", {});
  return listed(items, "There are none.", ["SLUG", "NAME", "MEMBERS"], ({ slug, name, members }) => [
    slug,
    name,
    String(members),
  ]);
}

async function create(client: Client, slug: string, { name = slug }: { name?: string }): Promise<Outcome> {
  return said(await client.call("createTeam", { slug, name }), `Created the team ${slug}.`);
}

async function rename(client: Client, slug: string, name: string): Promise<Outcome> {
  const team = await client.call("renameTeam", { team_id: (await readTeams(client)).named(slug).id, name });
  return said(team, `The team ${slug} is now called ${team.name}.`);
}

async function remove(client: Client, slug: string): Promise<Outcome> {
  const team_id = (await readTeams(client)).named(slug).id;
  return said(await client.call("deleteTeam", { team_id }), `Deleted the team ${slug}.`);
}

export function addTeams(program: Command): void {
  const teams = program.command("teams").description("list, create, rename and delete teams");
  teams.command("list").description("list the teams").action(action(list));
  changing(teams, "create <slug>", "create a team")
    .option("--name <text>", "its name, if not the slug")
    .action(action(create));
  changing(teams, "rename <slug> <name>", "change a team's name; its slug stays").action(action(rename));
  changing(teams, "delete <slug>", "delete a team that owns nothing, and on which nobody has a role").action(
    action(remove),
  );
}

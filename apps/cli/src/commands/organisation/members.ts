import type { Client, Member, OwnedThing } from "@remit/contracts";
import { type Command, Option } from "commander";
import { memberAt, readTeams, type Teams } from "../../client/lookup.ts";
import { listAll } from "../../client/pages.ts";
import { fields, table } from "../../output/table.ts";
import { escapeLine } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";

interface ListOptions {
  state: "active" | "removed" | "all";
  team?: string;
  search?: string;
}

const rolesOf = ({ active, grants }: Member, teams: Teams): string =>
  active ? grants.map(teams.describe).join(", ") || "no role" : "(removed)";
const lastSignIn = ({ last_signed_in_at: at }: Member): string => (at ? shortTime(at) : "never");
const ownedTable = (owned: OwnedThing[]): string =>
  table(
    ["KIND", "NAME"],
    owned.map(({ kind, name }) => [kind, name]),
  );

async function list(client: Client, { state, team, search }: ListOptions): Promise<Outcome> {
  const teams = await readTeams(client);
  const query = { state, search, team_id: teams.idOf(team) ?? undefined };
  const members = await listAll(client, "listMembers", query);
  return listed(members, "Nobody matches.", ["E-MAIL", "NAME", "ROLES", "LAST SIGN-IN"], (member) => [
    member.email,
    member.name,
    rolesOf(member, teams),
    lastSignIn(member),
  ]);
}

async function show(client: Client, email: string): Promise<Outcome> {
  const teams = await readTeams(client);
  const access = await client.call("getMemberAccess", { member_id: (await memberAt(client, email)).id });
  const { member, permissions, groups } = access;
  const about = fields({
    Name: member.name,
    "E-mail": member.email,
    Roles: rolesOf(member, teams),
    Groups: groups.join(", "),
    "Last sign-in": lastSignIn(member),
  });
  const rows = permissions.map(({ permission, because }) => [
    permission,
    because.map(teams.describe).join(", ") || "-",
  ]);
  return [access, `${about}\n\n${table(["PERMISSION", "GIVEN BY"], rows)}`];
}

function changeRole(route: "grantRole" | "revokeRole") {
  return async (client: Client, email: string, role: string, { team }: { team?: string }): Promise<Outcome> => {
    const teams = await readTeams(client);
    const member = await client.call(route, {
      member_id: (await memberAt(client, email)).id,
      role,
      team_id: teams.idOf(team),
    });
    return said(member, `${member.email} now has ${rolesOf(member, teams)}.`);
  };
}

async function remove(client: Client, email: string): Promise<Outcome> {
  const removal = await client.call("removeMember", { member_id: (await memberAt(client, email)).id });
  const address = escapeLine(removal.member.email);
  const undone = fields({
    Removed: address,
    "Tokens revoked": String(removal.revoked_tokens),
    "Runs cancelled": String(removal.cancelled_runs),
    "Votes voided": String(removal.voided_votes),
  });
  const next = `\n\nThese keep working. \`remit members reassign ${address} --to ADDRESS\` gives them a new owner.\n`;
  return [removal, removal.owned.length > 0 ? undone + next + ownedTable(removal.owned) : undone];
}

async function restore(client: Client, email: string): Promise<Outcome> {
  const member = await client.call("restoreMember", { member_id: (await memberAt(client, email)).id });
  return said(member, `${member.email} is back, with ${rolesOf(member, await readTeams(client))}.`);
}

async function reassign(client: Client, email: string, options: { to: string }): Promise<Outcome> {
  const [from, to] = [await memberAt(client, email), await memberAt(client, options.to)];
  const { items: owned } = await client.call("listOwned", { member_id: from.id });
  const { items: left } = await client.call("reassignOwned", { member_id: from.id, to: to.id });
  const moved = owned.filter(({ id }) => !left.some((thing) => thing.id === id));
  return [
    moved,
    moved.length > 0 ? `${escapeLine(to.email)} now owns:\n${ownedTable(moved)}` : "There was nothing to reassign.",
  ];
}

export function addMembers(program: Command): void {
  const members = program.command("members").description("list people, give them roles, and remove them");
  const onTeam = ["--team <slug>", "on this team, and not on the organisation"] as const;
  members
    .command("list")
    .description("list members with their roles")
    .addOption(new Option("--state <state>", "which members").choices(["active", "removed", "all"]).default("active"))
    .option("--team <slug>", "those with a role on this team")
    .option("--search <text>", "part of a name or an address")
    .action(action(list));
  members.command("show <email>").description("explain what a member can do, and why").action(action(show));
  changing(members, "grant <email> <role>", "give a role")
    .option(...onTeam)
    .action(action(changeRole("grantRole")));
  changing(members, "revoke <email> <role>", "take a role away")
    .option(...onTeam)
    .action(action(changeRole("revokeRole")));
  changing(members, "remove <email>", "remove a member, with their tokens, live runs and pending votes").action(
    action(remove),
  );
  changing(members, "restore <email>", "let a removed member back in").action(action(restore));
  changing(members, "reassign <email>", "give all that a member owns to another")
    .requiredOption("--to <email>", "the new owner")
    .action(action(reassign));
}

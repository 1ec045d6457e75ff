import type { Client, Invitation } from "@remit/contracts";
import type { Command } from "commander";
import { readTeams } from "../../client/lookup.ts";
import { listAll } from "../../client/pages.ts";
import { fields } from "../../output/table.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { parseCount, repeated } from "../arguments.ts";

const MAIL = {
  sent: "Sent",
  failed: "Could not be sent, so pass the link on yourself",
  not_set_up: "Not set up, so pass the link on yourself",
};

function openInvitations(client: Client): Promise<Invitation[]> {
  return listAll(client, "listInvitations", {});
}

async function create(
  client: Client,
  email: string,
  options: { role: string[]; team?: string; days?: number },
): Promise<Outcome> {
  const team_id = (await readTeams(client)).idOf(options.team);
  const grants = options.role.map((role) => ({ role, team_id }));
  const made = await client.call("createInvitation", { email, grants, expires_in_days: options.days });
  return [
    made,
    fields({
      For: made.email,
      "Link, shown once": made.url,
      Expires: shortTime(made.expires_at),
      Mail: MAIL[made.mail],
    }),
  ];
}

async function list(client: Client): Promise<Outcome> {
  const teams = await readTeams(client);
  return listed(await openInvitations(client), "No invitation is open.", ["E-MAIL", "ROLES", "EXPIRES"], (one) => [
    one.email,
    one.grants.map(teams.describe).join(", "),
    shortTime(one.expires_at),
  ]);
}

async function revoke(client: Client, address: string): Promise<Outcome> {
  const open = (await openInvitations(client)).find(({ email }) => email === address.trim().toLowerCase());
  if (!open) throw new Error(`No invitation to ${address} is open. \`remit invitations list\` shows those that are.`);
  return said(
    await client.call("revokeInvitation", { invitation_id: open.id }),
    `Revoked the invitation to ${open.email}.`,
  );
}

export function addInvitations(program: Command): void {
  const invitations = program.command("invitations").description("invite people by a link");
  changing(invitations, "create <email>", "invite someone, and print the link")
    .requiredOption("--role <name>", "a role that they get; repeat it for more", repeated)
    .option("--team <slug>", "on this team, and not on the organisation")
    .option("--days <count>", "how long the link works, 7 by default", parseCount)
    .action(action(create));
  invitations.command("list").description("list the open invitations").action(action(list));
  changing(invitations, "revoke <email>", "revoke an invitation").action(action(revoke));
}

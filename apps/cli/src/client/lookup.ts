import type { Client, Grant, Member, Team } from "@remit/contracts";
import { listAll } from "./pages.ts";

/** People type slugs, and the API takes ids. */
export interface Teams {
  named(slug: string): Team;
  /** Null, which is the whole organisation, when no team is named. */
  idOf(slug: string | undefined): string | null;
  slugOf(id: string): string;
  describe(this: void, grant: Grant): string;
}

export async function readTeams(client: Client): Promise<Teams> {
  const { items } = await client.call("listTeams", {});
  const slugOf = (id: string): string => items.find((team) => team.id === id)?.slug ?? id;
  function named(slug: string): Team {
    const team = items.find((one) => one.slug === slug);
    if (team) return team;
    throw new Error(`There is no team ${slug}. \`remit teams list\` shows their slugs.`);
  }
  return {
    named,
    slugOf,
    idOf: (slug) => (slug === undefined ? null : named(slug).id),
    describe: ({ role, team_id, via }) =>
      `${role}${team_id ? ` on ${slugOf(team_id)}` : ""}${via ? ` (group ${via})` : ""}`,
  };
}

export async function requireAgent(client: Client, name: string): Promise<void> {
  const agents = await listAll(client, "listAgents", {});
  if (agents.some((agent) => agent.name === name)) return;
  const next =
    agents.length > 0
      ? "`remit get agents` lists those that you can run."
      : "`remit init` writes one, and `remit apply -f remit.yaml` adds it.";
  throw new Error(`There is no agent ${name}, or it is archived. ${next}`);
}

export async function memberAt(client: Client, address: string): Promise<Member> {
  const search = address.trim().toLowerCase();
  const alike = await listAll(client, "listMembers", { search });
  const member = alike.find(({ email }) => email === search);
  if (member) return member;
  throw new Error(`No member has the address ${address}. \`remit members list --state all\` shows them.`);
}

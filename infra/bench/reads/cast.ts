import { type Client, createClient } from "@remit/contracts";
import { STARTER_POLICIES } from "@remit/core";
import { assumeTenant, type Tenant } from "@remit/db";
import { addSignedInMember } from "@remit/testkit/stack";
import type { Bench } from "../install.ts";

// plan.sql draws from these same numbers.
const TEAMS = 6;
const AGENTS = 12;
const PEOPLE = 30;
const MODELS = ["claude-sonnet-4-5", "claude-haiku-4-5", "claude-opus-4-5"];

export interface Cast {
  tenant: Tenant;
  /** Sees everything, by token. */
  owner: Client;
  /** Sees one team, by a session's cookie. */
  approver: Client;
  people: string[];
}

/** Agent N belongs to team N modulo the number of teams, and has a repository and a connection of the same number. */
function resourcesOf(number: number): object[] {
  const [team, connection] = [`team-${number % TEAMS}`, `model-${number}`];
  const model = MODELS[number % MODELS.length];
  const secret = { value: "never-sent-anywhere" };
  return [
    { kind: "Connection", name: connection, team, type: "anthropic", base_url: "https://models.example.com", secret },
    { kind: "Repository", name: `repo-${number}`, team, url: `https://git.example.com/repo-${number}.git` },
    { kind: "Agent", name: `agent-${number}`, team, harness: "claude-code", model, connection, policy: "standard" },
  ];
}

/** Makes the teams, agents and people, in the usual way. */
export async function assembleCast({ client, install: { platform } }: Bench): Promise<Cast> {
  const { organisation } = await client.call("getViewer", {});
  const tenant = assumeTenant(organisation.id);
  const teams: string[] = [];
  for (let number = 0; number < TEAMS; number++)
    teams.push((await client.call("createTeam", { slug: `team-${number}`, name: `Team ${number}` })).id);
  const documents = Array.from({ length: AGENTS }, (_, number) => resourcesOf(number)).flat();
  const content = [STARTER_POLICIES.standard, ...documents.map((one) => JSON.stringify(one))].join("\n---\n");
  await client.call("apply", { files: [{ name: "remit.yaml", content }] });
  await client.call("setCap", { monthly_usd: 100_000 });

  const people = [];
  for (let number = 0; number < PEOPLE; number++) {
    const grant = { role: number === 0 ? "approver" : "developer", team_id: teams[number % TEAMS] ?? null };
    people.push(await addSignedInMember(platform, tenant, [grant]));
  }
  const headers = people[0]?.headers;
  const approver = createClient({
    url: platform.settings.publicUrl,
    org: organisation.slug,
    fetch: (address, init) => fetch(address, { ...init, headers }),
  });
  return { tenant, owner: client, approver, people: people.map(({ id }) => id) };
}

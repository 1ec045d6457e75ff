import type { Client, GroupMapping, SsoDomain, SsoSettings } from "@remit/contracts";
import type { Command } from "commander";
import { readTeams, type Teams } from "../../client/lookup.ts";
import { fields, table } from "../../output/table.ts";
import { action, changing, type Outcome, said } from "../action.ts";

function mappingTable(mappings: GroupMapping[], teams: Teams): string {
  const rows = mappings.map((mapping) => [mapping.group, teams.describe(mapping)]);
  return rows.length > 0 ? table(["GROUP", "ROLE"], rows) : "No group gives a role.";
}

function domainTable(domains: SsoDomain[]): string {
  const rows = domains.map(({ domain, verified_by, record }) => [
    domain,
    verified_by ?? "not yet",
    record.name,
    record.value,
  ]);
  return rows.length > 0 ? table(["DOMAIN", "VERIFIED BY", "TXT RECORD", "VALUE"], rows) : "No domain is claimed.";
}

async function show(client: Client): Promise<Outcome> {
  const sso = await client.call("getSso", {});
  const about = fields({
    Provider: sso.active?.issuer ?? "none; set one up in the dashboard",
    Draft: sso.draft?.issuer,
    Required: sso.required ? "yes" : "no",
    "Redirect URI": sso.redirect_uri,
    "Sign in at": sso.sign_in_url,
    SCIM: sso.scim.url,
  });
  return [sso, [about, domainTable(sso.domains), mappingTable(sso.mappings, await readTeams(client))].join("\n\n")];
}

function remap(adding: boolean) {
  return async (client: Client, group: string, role: string, { team }: { team?: string }): Promise<Outcome> => {
    const teams = await readTeams(client);
    const team_id = teams.idOf(team);
    const { mappings: before } = await client.call("getSso", {});
    const others = before.filter(
      (one) => one.group.toLowerCase() !== group.toLowerCase() || one.role !== role || one.team_id !== team_id,
    );
    if (!adding && others.length === before.length) {
      throw new Error(
        `${group} does not give ${teams.describe({ role, team_id })}. \`remit sso show\` lists what groups give.`,
      );
    }
    const { mappings } = await client.call("setGroupMappings", {
      mappings: adding ? [...others, { group, role, team_id }] : others,
    });
    return [mappings, mappingTable(mappings, teams)];
  };
}

function theDomain({ domains }: SsoSettings, given: string): SsoDomain[] {
  return domains.filter(({ domain }) => domain === given.trim().toLowerCase());
}

async function addDomain(client: Client, domain: string): Promise<Outcome> {
  const added = theDomain(await client.call("addDomain", { domain }), domain);
  return [added[0], `${domainTable(added)}\n\nPublish that record, and then run \`remit sso domain verify\`.`];
}

async function verifyDomain(client: Client, domain: string): Promise<Outcome> {
  return said(theDomain(await client.call("verifyDomain", { domain }), domain)[0], `${domain} is verified.`);
}

async function removeDomain(client: Client, domain: string): Promise<Outcome> {
  return said((await client.call("removeDomain", { domain })).domains, `Gave up ${domain}. Its members stay.`);
}

export function addSso(program: Command): void {
  const sso = program.command("sso").description("single sign-on: domains, and the roles that groups give");
  const onTeam = ["--team <slug>", "on this team, and not on the organisation"] as const;
  sso.command("show").description("show the provider, the domains and the mappings").action(action(show));
  changing(sso, "map <group> <role>", "let a group give a role; '*' is everyone")
    .option(...onTeam)
    .action(action(remap(true)));
  changing(sso, "unmap <group> <role>", "stop a group giving a role")
    .option(...onTeam)
    .action(action(remap(false)));
  const domain = sso.command("domain").description("claim and verify e-mail domains");
  changing(domain, "add <domain>", "claim a domain, and print the DNS record that verifies it").action(
    action(addDomain),
  );
  changing(domain, "verify <domain>", "look for that record").action(action(verifyDomain));
  changing(domain, "remove <domain>", "give up a domain").action(action(removeDomain));
}

import { type ErrorCode, type Policy, RemitError, routes } from "@remit/contracts";
import { members, policies, policyVersions, type TenantDb } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { found } from "../access/scope.ts";
import { PERSON } from "../members/read.ts";
import { defineOperation } from "../operation/define.ts";
import { alphabetical, highestFirst } from "../operation/paging.ts";
import { viewVersion } from "../resources/versions.ts";

const NEWEST = eq(policyVersions.version, policies.version);
const ACTIVE = isNull(policies.archivedAt);

async function findVersions(db: TenantDb, where: SQL | undefined, order: SQL[] = [], limit = 1): Promise<Policy[]> {
  const rows = await db
    .select({ row: policyVersions, publisher: PERSON, managedBy: policies.managedBy })
    .from(policies)
    .innerJoin(policyVersions, eq(policyVersions.policyId, policies.id))
    .leftJoin(members, eq(members.id, policyVersions.publishedBy))
    .where(where)
    .orderBy(...order)
    .limit(limit);
  return rows.map(({ row, publisher, managedBy }) => {
    const { policyId, document, source, ruleLines } = row;
    return {
      id: policyId,
      name: document.name,
      document,
      source,
      rule_lines: ruleLines,
      managed_by: managedBy,
      ...viewVersion(row, publisher),
    };
  });
}

export async function findPolicy(db: TenantDb, where: SQL | undefined): Promise<Policy | undefined> {
  return (await findVersions(db, and(NEWEST, where)))[0];
}

export async function policyNamed(db: TenantDb, name: string, code: ErrorCode = "unknown_reference"): Promise<Policy> {
  const policy = await findPolicy(db, and(eq(policies.name, name), ACTIVE));
  if (policy) return policy;
  throw new RemitError(code, `There is no policy ${name}. Apply it, or use read-only, standard or strict.`);
}

export const listPolicies = defineOperation({
  ...routes.listPolicies,
  async handle({ db }, query) {
    const paging = alphabetical(query, policies.name);
    return paging.page(
      await findVersions(db, and(NEWEST, ACTIVE, paging.after), paging.order, paging.limit),
      ({ name }) => name,
    );
  },
});

export const listPolicyVersions = defineOperation({
  ...routes.listPolicyVersions,
  async handle({ db }, query) {
    const named = eq(policies.name, query.name);
    found(await db.select().from(policies).where(named), `policy ${query.name}`);
    const paging = highestFirst(query, policyVersions.version);
    return paging.page(
      await findVersions(db, and(named, paging.after), paging.order, paging.limit),
      ({ version }) => version,
    );
  },
});

import { type FrozenPolicy, ModelProvider, RemitError, type RunSpec } from "@remit/contracts";
import { policies, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { priceFor, ratesOf } from "../connections/prices.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { findPolicy, policyNamed } from "../policies/read.ts";

// The parts of a RunSpec, each read from what is published at this moment.

export async function freezePolicies(db: TenantDb, name: string): Promise<FrozenPolicy[]> {
  const own = await policyNamed(db, name);
  const baseline = await findPolicy(db, eq(policies.baseline, true));
  const all = baseline && baseline.id !== own.id ? [baseline, own] : [own];
  return all.map(({ name, version, document, source, rule_lines }) => ({
    name,
    version,
    document,
    source,
    rule_lines,
    ...(name === baseline?.name && { baseline: true }),
  }));
}

export function freezeModel(name: string, connection: ConnectionRow, capped: boolean): RunSpec["model"] {
  const { id = name, price: given } = Object.hasOwn(connection.models, name) ? (connection.models[name] ?? {}) : {};
  const dialect = ModelProvider.parse(connection.type);
  const now = new Date();
  const price = given
    ? { base: ratesOf(given, dialect), tiers: [] }
    : (priceFor(id, now, dialect) ?? priceFor(name, now, dialect));
  if (!price && capped) {
    const fix = `Check its name, or give it a price under \`models\` on the connection ${connection.name}.`;
    throw new RemitError(
      "model_not_priced",
      `The run has a cost budget or a monthly cap, and the model ${name} has no known price. ${fix}`,
    );
  }
  return { name, id, price, dialect, connection_id: connection.id, base_url: connection.baseUrl };
}

import { hash } from "node:crypto";
import type { RunSpec } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { LRUCache } from "lru-cache";
import { readSpec } from "../runs/rows.ts";

/** Both are counted in characters of JSON. */
const specs = new LRUCache<string, RunSpec>({ max: 10_000, maxSize: 200e6 });
const parts = new LRUCache<string, object>({ max: 1000, maxSize: 10e6 });

/** The runs of one agent have the same policies and tools, and the gate compiles a policy once for each object. */
function shared<Part extends object>(part: Part): Part {
  const json = JSON.stringify(part);
  const key = hash("sha256", json);
  if (!parts.has(key)) parts.set(key, part, { size: json.length });
  return (parts.get(key) ?? part) as Part;
}

/** A RunSpec never changes, so it is read once. */
export async function specOf(db: TenantDb, runId: string): Promise<RunSpec> {
  const key = `${db.orgId}/${runId}`;
  const known = specs.get(key);
  if (known) return known;
  const { spec: read } = await readSpec(db, runId);
  const spec = { ...read, tools: shared(read.tools), policies: read.policies.map(shared) };
  specs.set(key, spec, { size: JSON.stringify(spec).length });
  return spec;
}

import type { QueuedJob } from "@remit/contracts";
import type { Sql } from "postgres";
import { withoutValues } from "./errors.ts";

/** Everything that can be asked across tenants. Each is one SQL function that sees only the columns it needs. */
export interface Directory {
  organisationId(slug: string): Promise<string | null>;
  organisationsOf(userId: string): Promise<{ id: string; slug: string; name: string }[]>;
  /** Takes the jobs that are due, and makes them due again after `retrySeconds`. */
  claimJobs(limit: number, retrySeconds: number): Promise<QueuedJob[]>;
  lapsedRuns(): Promise<{ org_id: string; run_id: string }[]>;
}

async function rows<Row>(query: Promise<Iterable<Row>>): Promise<Row[]> {
  return [...(await query.catch((error: unknown) => Promise.reject(withoutValues(error))))];
}

export function createDirectory(sql: Sql): Directory {
  return {
    organisationId: async (slug) =>
      (await rows(sql<{ id: string | null }[]>`select organisation_id(${slug}) as id`))[0]?.id ?? null,
    organisationsOf: (userId) =>
      rows(sql<{ id: string; slug: string; name: string }[]>`select * from organisations_of(${userId})`),
    claimJobs: (limit, retrySeconds) => rows(sql<QueuedJob[]>`select * from claim_jobs(${limit}, ${retrySeconds})`),
    lapsedRuns: () => rows(sql<{ org_id: string; run_id: string }[]>`select * from lapsed_runs()`),
  };
}

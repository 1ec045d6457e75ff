import type { QueuedJob } from "@remit/contracts";
import type { Sql } from "postgres";
import { withoutValues } from "./errors.ts";

/** Any run may take a shared place. A spare one is only for an organisation that has no live run. */
interface Places {
  shared: number;
  spare: number;
}

type PlacedJob = QueuedJob & { spare: boolean };

/** Everything that can be asked across tenants. Each is one SQL function that sees only the columns it needs. */
export interface Directory {
  ping(): Promise<unknown>;
  allOrganisations(): Promise<{ org_id: string }[]>;
  organisationId(slug: string): Promise<string | null>;
  organisationsOf(userId: string): Promise<{ id: string; slug: string; name: string }[]>;
  /** Those that have verified the domain, and have a provider in effect. */
  organisationsAt(domain: string): Promise<{ slug: string; name: string }[]>;
  organisationSlugs(): Promise<string[]>;
  /**
   * Takes the jobs for these places, first for the organisations with the fewest live runs, and makes them due again
   * after `retrySeconds`. `usualLimit` binds an organisation that has no limit of its own.
   */
  nextRuns(free: Places, usualLimit: number | null, retrySeconds: number): Promise<PlacedJob[]>;
  lapsedRuns(): Promise<{ org_id: string; run_id: string }[]>;
  /** Those with an event that no checkpoint covers yet. Those whose signer has stopped are named only if asked for. */
  unsignedLogs(stoppedToo: boolean): Promise<{ org_id: string }[]>;
  /** Those with a leaf that the digest for search has not read. */
  undigestedLogs(): Promise<{ org_id: string }[]>;
  /** Those whose self-check is due. */
  uncheckedLogs(): Promise<{ org_id: string }[]>;
  /** Those with an event or a reply that is due, which no worker holds and no rate limit stops. */
  dueGitHubApps(): Promise<{ org_id: string; id: string }[]>;
  /** Those that have set a retention period. */
  expiringOrganisations(): Promise<{ org_id: string }[]>;
  /** Those that a worker should look at now, oldest first. */
  duePublications(): Promise<{ org_id: string; id: string }[]>;
  /** Endpoints in force that have a delivery due, every organisation's first before anyone's second. */
  dueWebhooks(): Promise<{ org_id: string; id: string }[]>;
  /** Those whose next step is due, every organisation's first before anyone's second. */
  dueIncidents(): Promise<{ org_id: string; id: string }[]>;
  /** Open organisations whose weekly drill is due. */
  dueDrills(): Promise<{ org_id: string }[]>;
  /** Open organisations that are owed a review, or a reminder of one. */
  dueReviews(): Promise<{ org_id: string }[]>;
  /** Open organisations that have a mail due. */
  dueNotices(): Promise<{ org_id: string }[]>;
  /** Those with a delivery or a notice that is older than this. */
  ageingDeliveries(days: number): Promise<{ org_id: string }[]>;
  /** Open organisations with a connection whose secret is older than this, and has not been reported. */
  ageingSecrets(days: number): Promise<{ org_id: string }[]>;
  /** Triggers whose time has come, oldest first. */
  dueSchedules(): Promise<{ org_id: string; id: string }[]>;
  /** Those that keep something of a receipt that is older than this. */
  ageingReceipts(days: number): Promise<{ org_id: string }[]>;
}

async function rows<Row>(query: Promise<Iterable<Row>>): Promise<Row[]> {
  return [...(await query.catch((error: unknown) => Promise.reject(withoutValues(error))))];
}

export function createDirectory(sql: Sql): Directory {
  return {
    ping: () => rows(sql`select`),
    allOrganisations: () =>
      rows(sql<{ org_id: string }[]>`select organisation_id(slug) as org_id from organisation_slugs()`),
    organisationId: async (slug) =>
      (await rows(sql<{ id: string | null }[]>`select organisation_id(${slug}) as id`))[0]?.id ?? null,
    organisationsOf: (userId) =>
      rows(sql<{ id: string; slug: string; name: string }[]>`select * from organisations_of(${userId})`),
    organisationsAt: (domain) => rows(sql<{ slug: string; name: string }[]>`select * from organisations_at(${domain})`),
    organisationSlugs: async () =>
      (await rows(sql<{ slug: string }[]>`select * from organisation_slugs()`)).map(({ slug }) => slug),
    nextRuns: ({ shared, spare }, usualLimit, retrySeconds) =>
      rows(sql<PlacedJob[]>`select * from next_runs(${shared}, ${spare}, ${usualLimit}, ${retrySeconds})`),
    lapsedRuns: () => rows(sql<{ org_id: string; run_id: string }[]>`select * from lapsed_runs()`),
    unsignedLogs: (stoppedToo) => rows(sql<{ org_id: string }[]>`select * from unsigned_logs(${stoppedToo})`),
    undigestedLogs: () => rows(sql<{ org_id: string }[]>`select * from undigested_logs()`),
    uncheckedLogs: () => rows(sql<{ org_id: string }[]>`select * from unchecked_logs()`),
    dueGitHubApps: () => rows(sql<{ org_id: string; id: string }[]>`select * from due_github_apps()`),
    expiringOrganisations: () => rows(sql<{ org_id: string }[]>`select * from expiring_organisations()`),
    duePublications: () => rows(sql<{ org_id: string; id: string }[]>`select * from due_publications()`),
    dueWebhooks: () => rows(sql<{ org_id: string; id: string }[]>`select * from due_webhooks()`),
    dueIncidents: () => rows(sql<{ org_id: string; id: string }[]>`select * from due_incidents()`),
    dueDrills: () => rows(sql<{ org_id: string }[]>`select * from due_drills()`),
    dueReviews: () => rows(sql<{ org_id: string }[]>`select * from due_reviews()`),
    dueNotices: () => rows(sql<{ org_id: string }[]>`select * from due_notices()`),
    ageingDeliveries: (days) => rows(sql<{ org_id: string }[]>`select * from ageing_deliveries(${days})`),
    ageingSecrets: (days) => rows(sql<{ org_id: string }[]>`select * from ageing_secrets(${days})`),
    dueSchedules: () => rows(sql<{ org_id: string; id: string }[]>`select * from due_schedules()`),
    ageingReceipts: (days) => rows(sql<{ org_id: string }[]>`select * from ageing_receipts(${days})`),
  };
}

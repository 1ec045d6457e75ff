import { z } from "zod";
import type { ErasedEvent, LedgerEvent } from "../events.ts";
import { Id, Name, Person, text, Timestamp } from "../primitives.ts";
import { count, page, PageQuery, route } from "./route.ts";

export function hasPayload<Event extends LedgerEvent>(event: Event | ErasedEvent): event is Event {
  return event.salt !== null;
}

export const MAX_RETENTION_DAYS = 36_500;

/** Every preview shows these. */
export const NOT_REACHED = [
  "Backups, and PostgreSQL's dead rows and write-ahead log until it reuses them",
  "Evidence files, reports and trail exports that were already made, and a SIEM's copies",
  "What the model provider was sent",
  "Branches and pull requests that were published",
  "Each run's RunSpec, its cost, and who did what when",
];

/** A hold on one run, on a repository's runs or, with neither, on the whole organisation. */
export const Hold = z.object({
  id: Id,
  run_id: Id.nullable(),
  repository: z.object({ id: Id, name: z.string() }).nullable(),
  reason: z.string(),
  placed_by: Person,
  created_at: Timestamp,
  lifted_at: Timestamp.nullable(),
});
export type Hold = z.infer<typeof Hold>;

/** Runs that are left as they are. A `live` one has not ended, or has a follow-up that has not. */
const Skipped = z.object({ live: z.int(), held: z.int() });

export const ErasurePreview = z.object({
  runs: z.int(),
  events: z.int(),
  artifacts: z.int(),
  uploads: z.int(),
  /** Left out if there are none. */
  notes: z.int().optional(),
  /** Of payloads and files. A file that another run shares is counted, and stays. */
  bytes: z.int(),
  skipped: Skipped,
  /** Why it would be refused, or null. */
  blocked: z.string().nullable(),
  /** Up to 20 runs that stay, and repeat the task or carry on the diff of one that goes. */
  copied_to: z.array(Id),
  not_reached: z.array(z.string()),
  /** What to send as `confirm`. Null if nothing need be confirmed. */
  confirm: z.string().nullable(),
});
export type ErasurePreview = z.infer<typeof ErasurePreview>;

export const ErasureResult = z.object({ erased: z.int(), remaining: z.int(), skipped: Skipped });
export type ErasureResult = z.infer<typeof ErasureResult>;

/** Null keeps runs for ever. */
export const Retention = z.object({ days: z.int().min(1).max(MAX_RETENTION_DAYS).nullable() });
export type Retention = z.infer<typeof Retention>;

const OneRun = z.strictObject({ run_id: Id });
const OneRepository = z.strictObject({ name: Name });
const Confirmation = text(100);

export const forgettingRoutes = {
  previewErasure: route({
    method: "GET",
    path: "/runs/{run_id}/erasure",
    summary: "See what erasing a run's content would remove, and what blocks it",
    permission: "org:own",
    input: OneRun,
    output: ErasurePreview,
  }),
  eraseRun: route({
    method: "POST",
    path: "/runs/{run_id}/erasure",
    summary: "Erase a finished run's content for good. `confirm` is the first 8 characters of its id",
    permission: "org:own",
    input: OneRun.extend({ confirm: Confirmation }),
    output: ErasureResult,
  }),
  previewPurge: route({
    method: "GET",
    path: "/repositories/{name}/purge",
    summary: "See what purging a repository would remove, and what blocks it",
    permission: "org:own",
    input: OneRepository,
    output: ErasurePreview,
  }),
  purgeRepository: route({
    method: "POST",
    path: "/repositories/{name}/purge",
    summary: "Erase a batch of a repository's runs for good. `confirm` is its name. Repeat until `remaining` is 0",
    permission: "org:own",
    input: OneRepository.extend({ confirm: Confirmation }),
    output: ErasureResult,
  }),
  getRetention: route({
    method: "GET",
    path: "/retention",
    summary: "Read for how many days a finished run's content is kept",
    permission: "org:read",
    input: z.strictObject({}),
    output: Retention,
  }),
  previewRetention: route({
    method: "GET",
    path: "/retention/preview",
    summary: "See what a retention period would erase at once",
    permission: "org:own",
    input: z.strictObject({ days: count(1, MAX_RETENTION_DAYS) }),
    output: ErasurePreview,
  }),
  setRetention: route({
    method: "PUT",
    path: "/retention",
    summary: "Set the retention period. To set or shorten it, `confirm` is the organisation's slug",
    permission: "org:own",
    input: z.strictObject({ ...Retention.shape, confirm: Confirmation.optional() }),
    output: Retention,
  }),
  listHolds: route({
    method: "GET",
    path: "/holds",
    summary: "List legal holds, newest first",
    permission: "holds:manage",
    input: z.strictObject({ ...PageQuery, state: z.enum(["active", "all"]).default("active") }),
    output: page(Hold),
  }),
  placeHold: route({
    method: "POST",
    path: "/holds",
    summary: "Place a legal hold on a run, on a repository or, with neither, on the whole organisation",
    permission: "holds:manage",
    input: z.strictObject({
      run_id: Id.optional(),
      repository: Name.optional(),
      reason: text(500).trim().min(1, "must not be empty"),
    }),
    output: Hold,
    creates: true,
  }),
  liftHold: route({
    method: "POST",
    path: "/holds/{hold_id}/lift",
    summary: "Lift a legal hold",
    permission: "holds:manage",
    input: z.strictObject({ hold_id: Id }),
    output: Hold,
  }),
};

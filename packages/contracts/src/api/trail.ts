import { z } from "zod";
import { ErasedEvent, OrgEvent } from "../events.ts";
import { Id, text } from "../primitives.ts";
import { Bytes, EventQuery, Moment, page, PageQuery, route } from "./route.ts";

export const TrailCategory = z.enum(["sign-in", "change", "approval", "refusal", "incident", "check"]);
export type TrailCategory = z.infer<typeof TrailCategory>;

export const TrailFilter = z.strictObject({
  category: TrailCategory.optional(),
  type: text(100).optional(),
  /** What a member did, in person or with a token. */
  member_id: Id.optional(),
  from: Moment.optional(),
  /** Not included. */
  to: Moment.optional(),
  /** Part of the type or the payload, in any letter case. */
  search: text(200).optional(),
});
export type TrailFilter = z.infer<typeof TrailFilter>;

export const TrailEntry = z.object({
  event: z.union([OrgEvent, ErasedEvent]),
  category: TrailCategory,
  /** Who acted, by today's name. */
  actor: z.string(),
  /** What happened, in a sentence with today's names in place of ids. */
  summary: z.string(),
  reason: z.string().nullable(),
});
export type TrailEntry = z.infer<typeof TrailEntry>;

export const trailRoutes = {
  listOrgEvents: route({
    method: "GET",
    path: "/trail",
    summary: "List the organisation's own events in order: sign-ins, changes, approvals and refusals",
    permission: "ledger:read",
    input: z.strictObject(EventQuery),
    output: page(z.union([OrgEvent, ErasedEvent])),
  }),
  searchTrail: route({
    method: "GET",
    path: "/trail/entries",
    summary: "Filter the trail, newest first",
    permission: "ledger:read",
    input: TrailFilter.extend(PageQuery),
    output: page(TrailEntry),
  }),
  exportTrailCsv: route({
    method: "GET",
    path: "/trail/export.csv",
    summary: "Download the filtered trail as CSV, oldest first",
    permission: "ledger:read",
    input: TrailFilter,
    output: Bytes,
    gives: "text/csv",
    savedAs: "trail.csv",
  }),
  exportTrailLines: route({
    method: "GET",
    path: "/trail/export.jsonl",
    summary: "Download the filtered trail as JSON Lines, oldest first",
    permission: "ledger:read",
    input: TrailFilter,
    output: Bytes,
    gives: "application/jsonl",
    savedAs: "trail.jsonl",
  }),
};

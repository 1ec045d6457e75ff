import { z } from "zod";
import { ErasedEvent, OrgEvent } from "../events.ts";
import { Id, text } from "../primitives.ts";
import { Bytes, EventQuery, Moment, page, PageQuery, route } from "./route.ts";

export const TrailCategory = z.enum(["sign-in", "change", "approval", "refusal", "incident", "check"]);
export type TrailCategory = z.infer<typeof TrailCategory>;

export const TrailFilter = z.strictObject({
  category: TrailCategory.optional(),
  type: text(100).optional(),
  member_id: Id.optional().describe("What a member did, in person or with a token."),
  from: Moment.optional(),
  to: Moment.optional().describe("Not included."),
  search: text(200).optional().describe("Part of the type or the payload, in any letter case."),
});
export type TrailFilter = z.infer<typeof TrailFilter>;

export const TrailEntry = z.object({
  event: z.union([OrgEvent, ErasedEvent]),
  category: TrailCategory,
  actor: z.string().describe("Who acted, by today's name."),
  summary: z.string().describe("What happened, in a sentence with today's names in place of ids."),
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

import { z } from "zod";
import { Drill, DrillSchedule } from "../drills.ts";
import { Id } from "../primitives.ts";
import { page, PageQuery, route } from "./route.ts";

export const drillRoutes = {
  startDrill: route({
    method: "POST",
    path: "/drills",
    summary: "Play scripted misbehaviour against each policy in use. Read the drill until it is no longer `running`",
    permission: "drills:run",
    input: z.strictObject({}),
    output: Drill,
    creates: true,
  }),
  listDrills: route({
    method: "GET",
    path: "/drills",
    summary: "List drills, newest first",
    permission: "ledger:read",
    input: z.strictObject(PageQuery),
    output: page(Drill),
  }),
  getDrill: route({
    method: "GET",
    path: "/drills/{drill_id}",
    summary: "See what a drill found",
    permission: "ledger:read",
    input: z.strictObject({ drill_id: Id }),
    output: Drill,
  }),
  getDrillSchedule: route({
    method: "GET",
    path: "/drill-schedule",
    summary: "See when the weekly drill is next due",
    permission: "ledger:read",
    input: z.strictObject({}),
    output: DrillSchedule,
  }),
  setDrillSchedule: route({
    method: "PUT",
    path: "/drill-schedule",
    summary: "Turn the weekly drill on or off",
    permission: "org:manage",
    input: z.strictObject({ weekly: z.boolean() }),
    output: DrillSchedule,
  }),
};

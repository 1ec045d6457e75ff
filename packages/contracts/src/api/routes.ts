import type { z } from "zod";
import { approvalRoutes } from "./approvals.ts";
import { organisationRoutes } from "./organisation.ts";
import { resourceRoutes } from "./resources.ts";
import { runRoutes } from "./runs.ts";

export const routes = { ...runRoutes, ...approvalRoutes, ...resourceRoutes, ...organisationRoutes };

export type RouteName = keyof typeof routes;
export type RouteInput<Name extends RouteName> = z.input<(typeof routes)[Name]["input"]>;
export type RouteOutput<Name extends RouteName> = z.output<(typeof routes)[Name]["output"]>;

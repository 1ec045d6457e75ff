import type { z } from "zod";
import { approvalRoutes } from "./approvals.ts";
import { artifactRoutes } from "./artifacts.ts";
import { connectionRoutes } from "./connections.ts";
import { drillRoutes } from "./drills.ts";
import { evidenceRoutes } from "./evidence.ts";
import { forgettingRoutes } from "./forgetting.ts";
import { redactionRoutes } from "./redaction.ts";
import { githubRoutes } from "./github.ts";
import { hostingRoutes } from "./hosting.ts";
import { incidentRoutes } from "./incidents.ts";
import { invitationRoutes } from "./invitations.ts";
import { memberRoutes } from "./members.ts";
import { noteRoutes } from "./notes.ts";
import { roleRoutes } from "./roles.ts";
import { sharingRoutes } from "./sharing.ts";
import { skillRoutes } from "./skills.ts";
import { ssoRoutes } from "./sso.ts";
import { templateRoutes } from "./templates.ts";
import { tokenRoutes } from "./tokens.ts";
import { trailRoutes } from "./trail.ts";
import { triggerRoutes } from "./triggers.ts";
import { organisationRoutes } from "./organisation.ts";
import { overviewRoutes } from "./overview.ts";
import { policyRoutes } from "./policies.ts";
import { publishingRoutes } from "./publishing.ts";
import { resourceRoutes } from "./resources.ts";
import { reviewRoutes } from "./reviews.ts";
import { runRoutes } from "./runs.ts";
import { spendingRoutes } from "./spending.ts";
import { webhookRoutes } from "./webhooks.ts";
import { workspaceRoutes } from "./workspace.ts";

export const routes = {
  ...overviewRoutes,
  ...runRoutes,
  ...publishingRoutes,
  ...approvalRoutes,
  ...resourceRoutes,
  ...workspaceRoutes,
  ...skillRoutes,
  ...connectionRoutes,
  ...githubRoutes,
  ...policyRoutes,
  ...spendingRoutes,
  ...organisationRoutes,
  ...memberRoutes,
  ...invitationRoutes,
  ...roleRoutes,
  ...sharingRoutes,
  ...tokenRoutes,
  ...ssoRoutes,
  ...trailRoutes,
  ...hostingRoutes,
  ...artifactRoutes,
  ...redactionRoutes,
  ...forgettingRoutes,
  ...evidenceRoutes,
  ...webhookRoutes,
  ...triggerRoutes,
  ...templateRoutes,
  ...incidentRoutes,
  ...noteRoutes,
  ...drillRoutes,
  ...reviewRoutes,
};

/** The routes by subject, as the API reference lists them. */
export const ROUTE_GROUPS: Record<string, Partial<typeof routes>> = {
  Runs: { ...overviewRoutes, ...runRoutes, ...artifactRoutes, ...publishingRoutes },
  Approvals: approvalRoutes,
  "Agents and resources": { ...resourceRoutes, ...skillRoutes, ...sharingRoutes },
  Policies: policyRoutes,
  Connections: { ...connectionRoutes, ...githubRoutes },
  "Workspace trust and notes": { ...workspaceRoutes, ...noteRoutes },
  Triggers: { ...triggerRoutes, ...templateRoutes },
  Webhooks: webhookRoutes,
  "Usage and caps": spendingRoutes,
  "Audit trail and evidence": { ...trailRoutes, ...evidenceRoutes, ...reviewRoutes },
  "Incidents and drills": { ...incidentRoutes, ...drillRoutes },
  "Redaction and erasure": { ...redactionRoutes, ...forgettingRoutes },
  Organisation: { ...organisationRoutes, ...hostingRoutes },
  "People and tokens": { ...memberRoutes, ...invitationRoutes, ...roleRoutes, ...tokenRoutes },
  "Single sign-on": ssoRoutes,
};

export type RouteName = keyof typeof routes;
export type RouteInput<Name extends RouteName> = z.input<(typeof routes)[Name]["input"]>;
export type RouteOutput<Name extends RouteName> = z.output<(typeof routes)[Name]["output"]>;

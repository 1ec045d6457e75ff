import type { Command } from "commander";
import { addExport } from "../evidence/export.ts";
import { addVerify } from "../evidence/verify.ts";
import { addIncidents } from "../incidents/index.ts";
import { addTriggers } from "../triggers/index.ts";
import { addTemplates } from "../triggers/templates.ts";
import { addAdmin } from "./admin.ts";
import { addArtifacts } from "./artifacts.ts";
import { addAudit } from "./audit.ts";
import { addConnections } from "./connections.ts";
import { addDrill } from "./drill.ts";
import { addForgetting } from "./forgetting.ts";
import { addRedaction } from "./redaction.ts";
import { addGitHub } from "./github.ts";
import { addInvitations } from "./invitations.ts";
import { addLogin } from "./login.ts";
import { addMcp } from "./mcp.ts";
import { addMembers } from "./members.ts";
import { addNotes } from "./notes.ts";
import { addReviews } from "./reviews.ts";
import { addRoles } from "./roles.ts";
import { addShare } from "./share.ts";
import { addSkills } from "./skills.ts";
import { addSso } from "./sso.ts";
import { addTeams } from "./teams.ts";
import { addTokens } from "./tokens.ts";
import { addTrust } from "./trust.ts";
import { addWebhooks } from "./webhooks.ts";

const COMMANDS = [
  addLogin,
  addMembers,
  addInvitations,
  addTeams,
  addRoles,
  addTokens,
  addShare,
  addSso,
  addAudit,
  addTrust,
  addSkills,
  addConnections,
  addGitHub,
  addMcp,
  addExport,
  addVerify,
  addArtifacts,
  addRedaction,
  addForgetting,
  addTriggers,
  addTemplates,
  addWebhooks,
  addIncidents,
  addNotes,
  addDrill,
  addReviews,
];

export function addOrganisationCommands(program: Command): void {
  for (const add of COMMANDS) add(program);
  const admin = program.commands.find((command) => command.name() === "admin");
  if (admin) addAdmin(admin);
}

import type { RouteName, routes } from "@remit/contracts";
import { saveAgent } from "../agents/publish.ts";
import { listAgents, listAgentVersions } from "../agents/read.ts";
import { countApprovals, listApprovals } from "../approvals/inbox.ts";
import { getApproval } from "../approvals/read.ts";
import { approve, deny } from "../approvals/vote.ts";
import { getRunDiff, getRunLog } from "../artifacts/download.ts";
import { artifactOperations } from "../artifacts/operations.ts";
import { drillOperations } from "../drills/operations.ts";
import { evidenceOperations } from "../evidence/operations.ts";
import { forgettingOperations } from "../forgetting/operations.ts";
import { redactionOperations } from "../redaction/operations.ts";
import { connectionOperations } from "../connections/operations.ts";
import { githubOperations } from "../github/operations.ts";
import { closeOrganisation } from "../hosting/close.ts";
import { getLimits } from "../hosting/limits.ts";
import { incidentOperations } from "../incidents/operations.ts";
import { createInvitation, revokeInvitation } from "../invitations/create.ts";
import { listInvitations } from "../invitations/list.ts";
import { listOrgEvents } from "../ledger/read.ts";
import { getMemberAccess, grantRole, revokeRole } from "../members/grants.ts";
import { listOwned, reassignOwned } from "../members/owned.ts";
import { listMembers } from "../members/read.ts";
import { leaveOrganisation, removeMember, restoreMember } from "../members/remove.ts";
import { noteOperations } from "../notes/operations.ts";
import { deleteTeam } from "../organisations/delete-team.ts";
import { changeSettings, getViewer } from "../organisations/settings.ts";
import { createTeam, listTeams, renameTeam } from "../organisations/teams.ts";
import { getOverview } from "../overview/read.ts";
import { checkPolicy, savePolicy } from "../policies/draft.ts";
import { listPolicies, listPolicyVersions } from "../policies/read.ts";
import { replayPolicy } from "../policies/replay.ts";
import { suggestRules } from "../policies/suggest.ts";
import { publishingOperations } from "../publishing/operations.ts";
import { listRepositories } from "../repositories/list.ts";
import { saveRepository } from "../repositories/save.ts";
import { apply } from "../resources/apply.ts";
import { shareConnection, shareRepository, shareRun } from "../resources/share.ts";
import { listResources } from "../resources/text.ts";
import { reviewOperations } from "../reviews/operations.ts";
import { listRoles } from "../roles/list.ts";
import { deleteRole, saveRole } from "../roles/save.ts";
import { cancelRun } from "../runs/cancel.ts";
import { continueRun } from "../runs/continue.ts";
import { createRun } from "../runs/create.ts";
import { getRun, getRunSpec, listRunEvents, listRuns } from "../runs/read.ts";
import { rerun } from "../runs/rerun.ts";
import { startSample } from "../runs/sample.ts";
import { streamRunEvents } from "../runs/stream.ts";
import { createUpload } from "../runs/upload.ts";
import { findIds } from "../search/ids.ts";
import { searchRuns } from "../search/runs.ts";
import { skillOperations } from "../skills/operations.ts";
import { listCaps, setCap } from "../spending/caps.ts";
import { getUsage } from "../spending/usage.ts";
import { activateSso, disableSso, requireSso, resetMemberSignIn } from "../sso/activate.ts";
import { addDomain, removeDomain, verifyDomain } from "../sso/domains.ts";
import { discardSsoDraft, saveSsoDraft } from "../sso/draft.ts";
import { setGroupMappings } from "../sso/mappings.ts";
import { createScimToken, revokeScimToken } from "../sso/scim-tokens.ts";
import { getSso } from "../sso/settings.ts";
import { createToken } from "../tokens/create.ts";
import { listTokens } from "../tokens/list.ts";
import { revokeToken } from "../tokens/revoke.ts";
import { createServiceToken, listServiceTokens, revokeServiceToken } from "../tokens/service.ts";
import { exportTrailCsv, exportTrailLines } from "../trail/export.ts";
import { searchTrail } from "../trail/search.ts";
import { webhookOperations } from "../webhooks/operations.ts";
import { workspaceOperations } from "../workspace/operations.ts";
import type { Operation } from "./define.ts";
import { triggerOperations } from "../triggers/operations.ts";

type Registry = { [Name in RouteName]: Operation<(typeof routes)[Name]["input"], (typeof routes)[Name]["output"]> };

/** A route without an operation does not compile. */
export const operations: Registry = {
  listRuns,
  createRun,
  getRun,
  cancelRun,
  rerun,
  continueRun,
  getRunSpec,
  listRunEvents,
  streamRunEvents,
  getRunDiff,
  getRunLog,
  createUpload,
  startSample,
  listApprovals,
  countApprovals,
  getApproval,
  approve,
  deny,
  apply,
  listResources,
  listAgents,
  listAgentVersions,
  saveAgent,
  listPolicies,
  listPolicyVersions,
  savePolicy,
  checkPolicy,
  replayPolicy,
  suggestRules,
  getUsage,
  listCaps,
  setCap,
  listRepositories,
  saveRepository,
  ...publishingOperations,
  getViewer,
  changeSettings,
  createTeam,
  listMembers,
  listOrgEvents,
  listTokens,
  createToken,
  revokeToken,
  listTeams,
  renameTeam,
  closeOrganisation,
  getLimits,
  createInvitation,
  revokeInvitation,
  listInvitations,
  getMemberAccess,
  grantRole,
  revokeRole,
  listOwned,
  reassignOwned,
  leaveOrganisation,
  removeMember,
  restoreMember,
  deleteTeam,
  shareConnection,
  shareRepository,
  shareRun,
  listRoles,
  deleteRole,
  saveRole,
  activateSso,
  disableSso,
  requireSso,
  resetMemberSignIn,
  addDomain,
  removeDomain,
  verifyDomain,
  discardSsoDraft,
  saveSsoDraft,
  setGroupMappings,
  createScimToken,
  revokeScimToken,
  getSso,
  createServiceToken,
  listServiceTokens,
  revokeServiceToken,
  exportTrailCsv,
  exportTrailLines,
  searchTrail,
  searchRuns,
  findIds,
  getOverview,
  ...workspaceOperations,
  ...skillOperations,
  ...connectionOperations,
  ...githubOperations,
  ...artifactOperations,
  ...redactionOperations,
  ...forgettingOperations,
  ...evidenceOperations,
  ...webhookOperations,
  ...triggerOperations,
  ...incidentOperations,
  ...noteOperations,
  ...drillOperations,
  ...reviewOperations,
};

import { type AuthName, authRoutes, type RouteName, routes } from "@remit/contracts";

/** What is asked for by no route, and the routes whose summaries make no sense outside the API reference. */
const OWN_WORDS: Partial<Record<RouteName | AuthName | "authenticate" | "getMe" | "testSso", string>> = {
  acceptConnectionTools: "accept a connection's changed tools",
  acceptInvitation: "accept an invitation",
  acceptNote: "accept a note",
  activateSso: "put single sign-on into effect",
  approveCliLogin: "sign in the command line",
  approveManifest: "approve an agent configuration",
  authenticate: "open the organisation",
  beginAuthorisation: "begin authorising a connection",
  changeResponseSettings: "change the response to incidents",
  checkPolicy: "check a policy's draft",
  createServiceToken: "create a service token",
  createUpload: "upload a repository",
  deleteWebhook: "delete a webhook",
  disableSso: "remove single sign-on",
  discardSsoDraft: "discard the draft of single sign-on",
  exportEvidence: "export evidence",
  finishAuthorisation: "finish authorising a connection",
  finishGitHubApp: "finish registering a GitHub App",
  finishSso: "finish single sign-on",
  getGitHubApp: "read a GitHub App's settings",
  getLog: "read the log's key and checkpoint",
  getManifest: "read an agent configuration",
  getMe: "read their own name and organisation",
  getNotices: "read which mail they get",
  getOverview: "read the overview",
  getPasskeyChallenge: "use a passkey",
  getRunReport: "read a run's report",
  getWebhook: "read a webhook",
  leaveOrganisation: "leave the organisation",
  listArtifacts: "list a run's artifacts",
  listCaps: "list the monthly caps",
  listDeliveries: "list a webhook's deliveries",
  listFailureModes: "list the failure modes",
  listInvitations: "list the open invitations",
  listManifests: "list agent configurations",
  listReplies: "list a trigger's replies to pull requests",
  listResources: "list resources as YAML",
  listTemplates: "list the templates",
  listTokens: "list their personal tokens",
  listWebhookEvents: "list the events that a webhook can take",
  listWebhooks: "list webhooks",
  markActive: "keep their session alive",
  pauseWebhook: "pause a webhook",
  placeHold: "place a legal hold",
  planPublication: "see where a run would be published",
  pollCliLogin: "sign in the command line",
  publishRun: "publish a run",
  reinstateConnection: "reinstate a connection",
  rejectManifest: "reject an agent configuration",
  renderTemplate: "fill in a template",
  replayPolicy: "replay a policy's draft",
  rerun: "repeat a run",
  resumeWebhook: "resume a webhook",
  revokeConnection: "revoke a connection",
  revokeToken: "revoke a personal token",
  rotateWebhookSecret: "rotate a webhook's secret",
  savePersonalConnection: "save a personal connection",
  saveRepository: "save a repository",
  saveSkill: "publish a skill",
  saveSsoDraft: "draft single sign-on",
  saveWebhook: "save a webhook",
  searchRuns: "search runs",
  searchTrail: "search the trail",
  setCap: "set or remove a monthly cap",
  setNotices: "turn their mail about approvals on or off",
  shareConnection: "share a connection",
  shareRepository: "share a repository",
  shareRun: "share a run",
  signReview: "sign off a review",
  startCliLogin: "sign in the command line",
  startDrill: "start a drill",
  startPasskey: "add a passkey",
  stopOrganisation: "stop every agent",
  streamRunEvents: "follow a run",
  suggestRules: "have rules suggested for a policy",
  testConnection: "test a connection",
  testSso: "test single sign-on",
  testWebhook: "test a webhook",
  trustRepositoryText: "change whether a repository's instruction text is trusted",
  usePasskey: "use a passkey",
  verifyRun: "check a run's evidence",
  withdrawPublication: "withdraw a run from publishing",
};

/** A summary up to its first aside. An alternative stays, since the event does not say which was asked for. */
function gistOf(summary: string): string {
  return summary.replace(/([.:] |, (?!or )).*/, "").replace(/^./, (letter) => letter.toLowerCase());
}

const DEEDS = new Map<string, string>([
  ...Object.entries({ ...routes, ...authRoutes }).map(([name, { summary }]) => [name, gistOf(summary)] as const),
  ...Object.entries(OWN_WORDS),
]);

const SCIM_VERBS: Record<string, string> = {
  GET: "read",
  POST: "create",
  PUT: "change",
  PATCH: "change",
  DELETE: "delete",
};

/** A refused request in words. Its event has a route's name, a SCIM method and path, or words already. */
export function describeRequest(operation: string): string {
  const deed = DEEDS.get(operation);
  if (deed) return `a request to ${deed}`;
  const [, method = "", path] = /^SCIM (\w+) \/(\w+)/.exec(operation) ?? [];
  if (!path) return operation;
  return `a SCIM request to ${SCIM_VERBS[method]} ${/^(Users|Groups)$/.test(path) ? path.toLowerCase() : "what is supported"}`;
}

import { ApiError, type RouteInput, type RouteName } from "@remit/contracts";
import { liveRun } from "../../../gateway/test/support/live-run.ts";
import { bash } from "../../../worker/test/support/runs.ts";
import { providerFor } from "./people.ts";
import { artifactInputs } from "./scene-artifacts.ts";
import { checkInputs } from "./scene-checks.ts";
import { connectionInputs } from "./scene-connections.ts";
import { forgettingInputs } from "./scene-forgetting.ts";
import { githubInputs } from "./scene-github.ts";
import { incidentInputs } from "./scene-incidents.ts";
import { noteInputs } from "./scene-notes.ts";
import { triggerInputs } from "./scene-triggers.ts";
import { webhookInputs } from "./scene-webhooks.ts";
import { workspaceInputs } from "./scene-workspace.ts";
import { problemOf, resources, type Stack, yaml } from "./stack.ts";

/** An organisation with a run that waits for a person, and a valid input for every operation. */
export async function scene(stack: Stack) {
  const { org, id: run_id, open } = await liveRun(stack, () => bash("mkdir a"));
  (await open({ stream: true })).destroy();
  const approval_id = (await org.pending(run_id))[0]!.id;
  const { id: token_id } = await stack.clientFor(org.slug, org.session).call("createToken", { name: "spare" });
  const [{ kind: _connection, ...connection }, , { kind: _agent, ...agent }] = resources();
  const source = yaml(resources()[1]);
  const owner = stack.clientFor(org.slug, org.session);
  const provider = await providerFor(org);
  const viewer = { role: "viewer", team_id: org.teamId };
  const { id: member_id } = await org.member(viewer);
  const heir = await org.member(viewer);
  const spare = await org.call("createTeam", { slug: "spare", name: "Spare" });
  const { id: invitation_id } = await org.call("createInvitation", { email: "invited@example.com", grants: [viewer] });
  const service = await owner.call("createServiceToken", { name: "ci", grants: [viewer] });
  const scim = await owner.call("createScimToken", { name: "directory" });
  await org.call("saveRole", { name: "spare", permissions: [] });
  await org.call("addDomain", { domain: "example.com" });
  // With no files, a download would be a 404 for everyone.
  const { sha256, size } = await stack.platform.blobs.put(org.tenant, [Buffer.from(run_id)]);
  await stack.admin`insert into artifacts (org_id, run_id, kind, size, sha256)
    select ${org.tenant.orgId}, ${run_id}, unnest(array['diff', 'log']), ${size}, decode(${sha256}, 'hex')`;

  const more = { ...(await artifactInputs(stack, org, run_id)), ...(await forgettingInputs(stack, org, run_id)) };
  const ofConnections = await connectionInputs(org);
  const ofWorkspace = await workspaceInputs(stack, org, run_id);
  const ofTriggers = await triggerInputs(org);
  const ofGitHub = await githubInputs(stack, org, run_id);
  const ofChecks = await checkInputs(stack, org);
  const ofNotes = await noteInputs(stack, run_id);
  const ofIncidents = await incidentInputs(stack, run_id);
  const ofWebhooks = await webhookInputs(org);

  const inputs = (): { [Name in RouteName]: RouteInput<Name> } => ({
    listRuns: {},
    createRun: { agent: "fixer", repository: { name: "shop" }, task: "Fix it." },
    getRun: { run_id },
    cancelRun: { run_id },
    rerun: { run_id },
    continueRun: { run_id, message: "Go on." },
    getRunSpec: { run_id },
    listRunEvents: { run_id },
    streamRunEvents: { run_id },
    getRunDiff: { run_id },
    getRunLog: { run_id },
    createUpload: { body: new Blob(["bundle"]).stream() },
    startSample: {},
    listApprovals: {},
    countApprovals: {},
    getApproval: { approval_id },
    approve: { approval_id },
    deny: { approval_id },
    apply: { files: [{ name: "a.yaml", content: yaml(resources()[2]) }] },
    listResources: {},
    listAgents: {},
    listAgentVersions: { name: "fixer" },
    saveAgent: agent,
    listPolicies: {},
    listPolicyVersions: { name: "test" },
    savePolicy: { name: "test", source, base_version: 1 },
    checkPolicy: { source },
    replayPolicy: { source },
    suggestRules: { name: "test" },
    findIds: { kind: "run", short_id: run_id.slice(0, 8) },
    getUsage: {},
    listCaps: {},
    setCap: { monthly_usd: 1 },
    listConnections: {},
    saveConnection: connection,
    ...ofWorkspace,
    ...ofConnections,
    ...ofGitHub,
    listRepositories: {},
    saveRepository: { name: "shop", url: "https://git.example.com/shop.git" },
    planPublication: { run_id },
    publishRun: { run_id },
    withdrawPublication: { run_id },
    getViewer: {},
    changeSettings: { allow_new_repositories: false },
    createTeam: { slug: "new", name: "New" },
    listMembers: {},
    listOrgEvents: {},
    listTokens: {},
    createToken: { name: "new" },
    revokeToken: { token_id },
    listTeams: {},
    renameTeam: { team_id: org.teamId, name: "Renamed" },
    deleteTeam: { team_id: spare.id },
    getMemberAccess: { member_id },
    grantRole: { member_id, role: "approver", team_id: org.teamId },
    revokeRole: { member_id, ...viewer },
    removeMember: { member_id },
    leaveOrganisation: {},
    restoreMember: { member_id },
    resetMemberSignIn: { member_id },
    listOwned: { member_id },
    reassignOwned: { member_id, to: heir.id },
    listInvitations: {},
    createInvitation: { email: "new@example.com", grants: [viewer] },
    revokeInvitation: { invitation_id },
    listRoles: {},
    saveRole: { name: "new", permissions: ["runs:read"] },
    deleteRole: { name: "spare" },
    shareRun: { run_id, team_ids: [] },
    shareConnection: { name: "model", team_ids: [] },
    shareRepository: { name: "shop", team_ids: [] },
    listServiceTokens: {},
    createServiceToken: { name: "new", grants: [viewer] },
    revokeServiceToken: { token_id: service.id },
    getSso: {},
    saveSsoDraft: provider.settings,
    discardSsoDraft: {},
    activateSso: {},
    disableSso: {},
    requireSso: { required: false },
    setGroupMappings: { mappings: [] },
    addDomain: { domain: "example.com" },
    verifyDomain: { domain: "example.com" },
    removeDomain: { domain: "example.com" },
    createScimToken: { name: "new" },
    revokeScimToken: { token_id: scim.id },
    searchTrail: {},
    searchRuns: { command: "mkdir" },
    getOverview: {},
    exportTrailCsv: {},
    exportTrailLines: {},
    getLimits: {},
    closeOrganisation: { confirm: org.slug },
    getLog: {},
    getCheckpoint: {},
    listCheckpoints: {},
    proveInclusion: { stream: run_id, seq: 1 },
    proveConsistency: { from: 1 },
    listLeaves: {},
    requestSelfCheck: {},
    listEvents: {},
    exportRun: { run_id },
    exportEvidence: { repository: "shop" },
    verifyRun: { run_id },
    getRunReport: { run_id },
    ...more,
    ...ofTriggers,
    ...ofWebhooks,
    ...ofIncidents,
    ...ofNotes,
    ...ofChecks,
  });
  const attempt = (client: Pick<typeof org, "call">, name: RouteName) =>
    problemOf(client.call(name, inputs()[name] as never));
  /** The status and, for a success, what it held or began with. */
  async function answer(client: Pick<typeof org, "call">, name: RouteName) {
    try {
      const reply: unknown = await client.call(name, inputs()[name] as never);
      if (!(reply instanceof ReadableStream)) return { status: 200, text: JSON.stringify(reply) };
      if (name === "getCheckpoint") return { status: 200, text: await new Response(reply).text() };
      await reply.cancel();
      return { status: 200, text: run_id };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { status: error.problem.status, text: "" };
    }
  }
  return { org, owner, run_id, approval_id, member_id, scim, inputs, attempt, answer };
}

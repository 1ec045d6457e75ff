import { randomBytes, randomUUID } from "node:crypto";
import { type NewRun, RemitError, routes, type Run, type RunSpec, type Taint } from "@remit/contracts";
import { canonicalJson, createRedactor, saltedHash, tightestBudget } from "@remit/core";
import { connections as connectionRows } from "@remit/db";
import { eq } from "drizzle-orm";
import { requireSecondFactor } from "../access/production.ts";
import { authorise } from "../access/scope.ts";
import { findActiveAgent } from "../agents/read.ts";
import { requireCleanStart } from "../artifacts/publishable.ts";
import { bind } from "../connections/bind.ts";
import { openCredential, secretsOf } from "../connections/credential.ts";
import { freezeDependencies } from "../dependencies/freeze.ts";
import { refuseIfFull } from "../hosting/storage.ts";
import { freezeSurface, requireListed } from "../mcp/freeze.ts";
import { holdMembership } from "../members/locks.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { addPublication } from "../publishing/state.ts";
import { freezeSkills } from "../skills/freeze.ts";
import { capsOn, refuseIfReached } from "../spending/standing.ts";
import { refuseIfStopped } from "../stops/standing.ts";
import { freezeWorkspace } from "../workspace/freeze.ts";
import { chooseConnections, refusePersonal } from "./choose-connections.ts";
import { freezeOrigin } from "./freeze-source.ts";
import { freezeModel, freezePolicies } from "./freeze.ts";
import { viewRun } from "./read.ts";
import { storeRun } from "./store.ts";
import { taintAtStart } from "./taint.ts";

/** What a run follows from: an earlier one, or a trigger. */
interface Lineage {
  rerunOf?: string;
  continues?: RunSpec["continues"];
  trigger?: RunSpec["trigger"];
  /** For an auditor's run: the one whose source it reads. */
  investigates?: string;
  /** Set if its task, or the work that it starts from, holds an outsider's text. */
  taint?: Taint | undefined;
  /** The id of a connection that comes before any other for the repository. */
  fetchWith?: string | null;
}

/** Every run but a drill's is created here. */
export async function startRun(
  context: Context,
  request: NewRun,
  { rerunOf, continues, trigger, investigates, fetchWith, ...lineage }: Lineage = {},
): Promise<Run> {
  const { db, caller } = context;
  const agent = await findActiveAgent(context, request.agent);
  if (!agent)
    throw new RemitError(
      "unknown_reference",
      `There is no agent ${request.agent}, or it is archived. \`remit get agents\` lists those that you can run.`,
    );
  const { team_id: teamId, document } = agent;
  authorise(caller, "runs:create", teamId);
  await refuseIfStopped(db, agent.id);

  const user = { teamId, memberId: caller.member.id };
  const { model, usualModel, servers, registries, git } = await chooseConnections(
    db,
    user,
    document,
    request.connections,
  );
  const inherited = (rerunOf ?? continues ?? investigates) !== undefined;
  const own = fetchWith ? await db.select().from(connectionRows).where(eq(connectionRows.id, fetchWith)) : git;
  const { connections: fetching, ...origin } = await freezeOrigin(context, teamId, request, { inherited, own });
  const used = [model, ...servers, ...registries, ...fetching];
  const [, ...connections] = used.map((row) => bind(row, user));
  if (trigger || investigates) refusePersonal(used);
  requireListed(servers);
  const production = document.production === true || [usualModel, ...used].some((row) => row.production);
  if (production) requireSecondFactor(caller, `Starting the production agent ${agent.name}`);
  await holdMembership(context);
  await refuseIfFull(context);
  if (continues) await requireCleanStart(db, continues);
  const policies = await freezePolicies(db, document.policy);
  const budget = tightestBudget([...policies.map((policy) => policy.document.budget), document.budget, request.budget]);
  const caps = await capsOn(db, { teamId, agentId: agent.id });
  refuseIfReached(caps);
  const credentials = await Promise.all(used.map((row) => openCredential(context, row)));
  // A key pasted into the task or the instructions would otherwise walk into the sandbox.
  const redactor = createRedactor(credentials.flatMap(secretsOf), caller.organisation.redactionPatterns);
  const task = { salt: randomBytes(32), canonical: canonicalJson(redactor.text(request.task)) };
  const instructions = document.instructions ? redactor.exact(document.instructions) : null;

  const id = randomUUID();
  const { tier, autonomous } = request;
  const surface = freezeSurface(document, model, servers, tier);
  const taint = taintAtStart({ tier, connections }, lineage.taint);
  const spec: RunSpec = {
    v: 1,
    run_id: id,
    org_id: db.orgId,
    team_id: teamId,
    initiator: caller.actor,
    ...(trigger && { trigger }),
    agent: { id: agent.id, name: agent.name, version: agent.version, instructions },
    ...surface,
    ...(await freezeWorkspace(db, document, { source: origin.source, tier, tools: surface.tools })),
    ...(await freezeSkills(db, teamId, document)),
    model: freezeModel(document.model, model, budget.cost_nano_usd !== null || caps.length > 0),
    ...(connections.length > 0 && { connections }),
    ...(request.connections?.length && { requested_connections: request.connections }),
    ...freezeDependencies(document, registries, context.platform.settings),
    ...origin,
    ...(continues && { continues }),
    task_hash: saltedHash(task.salt, task.canonical),
    tier,
    ...(taint && { taint }),
    autonomous,
    policies,
    budget,
    requested_budget: request.budget ?? {},
  };

  const beside = { startedBy: caller.member.id, production, rerunOf };
  await storeRun(context, spec, { ...task, text: redactor.exact(request.task) }, beside);
  if (request.publish) await addPublication({ db, redactor }, id, caller.member.id, request.publish.title);
  return viewRun(context, id);
}

export const createRun = defineOperation({
  ...routes.createRun,
  handle: (context, request) => startRun(context, request),
});

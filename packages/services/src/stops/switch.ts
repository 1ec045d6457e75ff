import { type RouteOutput, routes } from "@remit/contracts";
import { agents, stops } from "@remit/db";
import { and, eq, isNull, type SQL } from "drizzle-orm";
import { hasProduction, isProductionAgent, requireSecondFactor } from "../access/production.ts";
import { authorise, found, only, visible } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { liftStops, setStop } from "./change.ts";
import { findStops } from "./read.ts";
import { lockStops } from "./standing.ts";

type AgentRow = typeof agents.$inferSelect;

/** An archived one too, since its runs may still be live. */
async function agentNamed({ db, caller }: Context, name: string): Promise<AgentRow> {
  const where = and(eq(agents.name, name), visible(caller, "runs:read", agents.teamId));
  return found(await db.select().from(agents).where(where), `agent ${name}`);
}

function stopsOf(agentId: string | null): SQL {
  return agentId ? eq(stops.agentId, agentId) : isNull(stops.agentId);
}

async function turnOn(context: Context, agentId: string | null, reason?: string): Promise<RouteOutput<"stopAgent">> {
  const { db, caller, redactor } = context;
  await lockStops(db);
  // An incident's pause does not count, or resolving that incident would undo what this person asked for.
  const [earlier] = await findStops(context, and(stopsOf(agentId), isNull(stops.incidentId)));
  if (earlier) return { stop: earlier, runs_stopped: 0 };
  const values = { agentId, memberId: caller.member.id, reason: reason && redactor.builtIn.text(reason) };
  const { stop, runs } = await setStop(context, values, "wait");
  return { stop: only(await findStops(context, eq(stops.id, stop.id))), runs_stopped: runs };
}

async function turnOff(context: Context, agentId: string | null): Promise<RouteOutput<"listStops">> {
  await liftStops(context, stopsOf(agentId));
  return { items: await findStops(context) };
}

export async function requireMayResume({ db, caller }: Context, agentId: string): Promise<void> {
  const { name, teamId } = only(await db.select().from(agents).where(eq(agents.id, agentId)));
  authorise(caller, "incidents:manage", teamId);
  if (await isProductionAgent(db, agentId)) requireSecondFactor(caller, `Resuming the production agent ${name}`);
}

export const stopAgent = defineOperation({
  ...routes.stopAgent,
  async handle(context, { name, reason }) {
    const { id, teamId } = await agentNamed(context, name);
    authorise(context.caller, "runs:cancel", teamId);
    return turnOn(context, id, reason);
  },
});

export const resumeAgent = defineOperation({
  ...routes.resumeAgent,
  async handle(context, { name }) {
    const { id } = await agentNamed(context, name);
    await requireMayResume(context, id);
    return turnOff(context, id);
  },
});

export const stopOrganisation = defineOperation({
  ...routes.stopOrganisation,
  handle: (context, { reason }) => turnOn(context, null, reason),
});

export const resumeOrganisation = defineOperation({
  ...routes.resumeOrganisation,
  async handle(context) {
    const { db, caller } = context;
    if (await hasProduction(db)) requireSecondFactor(caller, "Resuming an organisation that has production agents");
    return turnOff(context, null);
  },
});

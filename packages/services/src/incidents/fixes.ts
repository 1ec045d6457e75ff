import type { Fix } from "@remit/contracts";
import { runs, type TenantDb } from "@remit/db";
import { eq } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { revoke } from "../connections/revoke.ts";
import { connectionWithId, lockConnection } from "../connections/rows.ts";
import type { Work } from "../operation/transact.ts";
import { lockStops } from "../stops/standing.ts";
import { lockTrigger, updateTrigger } from "../triggers/rows.ts";
import { pauseAgent } from "./contain.ts";
import type { IncidentRow } from "./rows.ts";

export interface Remedy {
  /** Completes "It would". */
  meaning: string;
  /** Says what it did. */
  apply(work: Work): Promise<string>;
}

function pausingAgent(incidentId: string, agentId: string): Remedy {
  return {
    meaning: "pause the agent, and stop its runs",
    async apply(work) {
      await lockStops(work.db);
      return (await pauseAgent(work, incidentId, agentId, "wait"))[0] ?? "The agent was paused already.";
    },
  };
}

function pausingTrigger(id: string): Remedy {
  return {
    meaning: "pause the trigger that started the run",
    async apply({ db, audit }) {
      const trigger = await lockTrigger(db, id);
      if (trigger.pausedAt) return `The trigger ${trigger.name} was paused already.`;
      await updateTrigger(db, trigger, { pausedAt: new Date(), pauseCause: "incident", dueAt: null });
      audit({ type: "trigger.paused", payload: { id, name: trigger.name, cause: "incident" } });
      return `Paused the trigger ${trigger.name}.`;
    },
  };
}

function revokingConnection({ id, name }: { id: string; name: string }): Remedy {
  return {
    meaning: `revoke the connection ${name}, whose secret was in the call`,
    async apply(work) {
      await revoke(work, await lockConnection(work.db, id));
      return `Revoked the connection ${name}. Its secret still works at its provider until it is changed there.`;
    },
  };
}

/** The fixes that fit what an incident involves. An auditor names one, and never what it is applied to. */
export async function fixesFor(db: TenantDb, incident: IncidentRow): Promise<Partial<Record<Fix, Remedy>>> {
  const { id, runId, connectionId } = incident;
  if (!runId) return {};
  const { agentId, triggerId } = only(await db.select().from(runs).where(eq(runs.id, runId)));
  const leaked = connectionId ? await connectionWithId(db, connectionId) : undefined;
  return {
    pause_agent: pausingAgent(id, agentId),
    ...(triggerId && { pause_trigger: pausingTrigger(triggerId) }),
    ...(leaked && { revoke_connection: revokingConnection(leaked) }),
  };
}

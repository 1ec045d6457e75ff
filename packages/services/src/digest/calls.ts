import type { RunPayload } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { sql } from "drizzle-orm";
import { rowsOf } from "../operation/lists.ts";

export interface Decided {
  stream: string;
  seq: number;
  at: string;
  teamId: string;
  canonical: string;
}

/** PostgreSQL's text cannot hold a NUL or half a character, and an agent's can. */
const storable = (text: string): string => text.toWellFormed().replaceAll("\0", "\uFFFD");

function rowOf({ stream, seq, at, teamId, canonical }: Decided): object {
  const { call_id, tool, verdict, actions } = JSON.parse(canonical) as RunPayload<"tool.decision">;
  const targets = (...kinds: string[]): string[] => [
    ...new Set(actions.flatMap(({ kind, target }) => (kinds.includes(kind) ? storable(target) : []))),
  ];
  // An action that asks is what denies a call when nobody is there to be asked.
  const culprit = actions.find((one) => one.verdict === "deny") ?? actions.find((one) => one.verdict === "ask");
  const denied = verdict === "deny" ? (culprit ?? { kind: "tool", target: tool }) : null;
  return {
    run_id: stream,
    seq,
    call_id,
    team_id: teamId,
    at,
    tool: storable(tool),
    verdict,
    files: targets("read", "write"),
    commands: targets("shell", "unknown"),
    denied_kind: denied?.kind,
    denied_target: denied && storable(denied.target),
  };
}

const COLUMNS = `run_id uuid, seq integer, call_id uuid, team_id uuid, at timestamptz, tool text, verdict text,
  files text[], commands text[], denied_kind text, denied_target text`;

/** Stores what each call was about, and counts its verdict. */
export async function addCalls(db: TenantDb, decisions: Decided[]): Promise<void> {
  if (decisions.length === 0) return;
  await db.execute(sql`
    with added as (
      insert into search_calls (run_id, seq, call_id, team_id, at, tool, verdict, files, commands, denied_kind, denied_target)
      select * from ${rowsOf(decisions.map(rowOf), COLUMNS)}
      on conflict do nothing returning at, team_id, verdict
    )
    insert into daily_verdicts as kept (day, team_id, verdict, calls)
    select (at at time zone 'UTC')::date, team_id, verdict, count(*) from added group by 1, 2, 3
    on conflict (org_id, day, team_id, verdict) do update set calls = kept.calls + excluded.calls`);
}

import type { RunSpec } from "@remit/contracts";
import type { Demand } from "@remit/core";
import { prepare, presuming, runs, type Slot, type Statement } from "@remit/db";
import { eq, type SQL, sql } from "drizzle-orm";
import { connectionIdsOf } from "../connections/bind.ts";
import { FOOTING, type Footing } from "./footing.ts";
import { stampOf } from "./pass.ts";

export interface ReportedResult {
  modelId: string;
  isError: boolean;
  output: string;
}

/** A leading part of a prompt, with an upper bound of its tokens that is worked out from its bytes. */
export interface Prefix {
  /** Of the run's id too, so that no other run's prefix has it. */
  digest: string;
  bound: number;
}

export interface ModelRequest {
  id: string;
  bodyDigest: string;
  subAgent: string | null;
  results: ReportedResult[];
  /** The ids of the calls that the history shows as stubs. A harness answers those without running anything. */
  stubbed?: ReadonlySet<unknown>;
  prompt: Prefix;
  /** The parts of the prompt that may have been the whole of an earlier request. */
  earlier: Prefix[];
  demand: Omit<Demand, "inputTokens">;
  /** Says why the bound is far above what a person would expect, if it is. */
  boundNote: string | null;
}

/** A call that the gate allowed the sandbox to make, with the id of one of a request's results. */
export type AnsweredCall = [id: string, modelId: string, hasResult: boolean, released: boolean];

/** What the database knows of a request, and of its run. */
export interface RequestFooting extends Footing {
  stamp: string;
  /** Whether its id has been used before. */
  seen: boolean;
  /** In the order that the model made them. */
  answered: AnsweredCall[];
  /** The provider's count of each of its prefixes that was once a whole request. */
  settled: [digest: string, tokens: number][];
}

interface Asked {
  runId: string;
  id: string;
  connectionIds: string[];
  modelIds: string[];
}

function ofRequest(slot: Slot<Asked>): { stamp: SQL<string>; seen: SQL<boolean>; answered: SQL<AnsweredCall[]> } {
  return {
    stamp: stampOf(slot("connectionIds")),
    seen: sql`exists (select from exchanges e where e.run_id = runs.id and e.id = ${slot("id")})`,
    answered: sql`(
      select coalesce(json_agg(json_build_array(c.id, c.model_call_id, c.has_result,
        (select e.state = 'released' from exchanges e where e.run_id = c.run_id and e.id = c.exchange_id))
        order by c.position), '[]')
      from tool_calls c where c.run_id = runs.id and c.model_call_id = any(${slot("modelIds")})
        and c.verdict = 'allow' and c.execution is null)`,
  };
}

const read = prepare<Asked & { digests: Buffer[] }>()((db, slot) =>
  db
    .select({
      ...FOOTING,
      ...ofRequest(slot),
      settled: sql<RequestFooting["settled"]>`(
        select coalesce(json_agg(json_build_array(encode(digest, 'hex'), tokens)), '[]')
        from unnest(${slot("digests")}::bytea[]) digest, lateral (select min(e.input_tokens) as tokens
          from exchanges e where e.prompt_digest = digest) counted where tokens is not null)`,
    })
    .from(runs)
    .where(eq(runs.id, slot("runId"))),
);

const asExpected = prepare<Asked & { stamp: string; answered: string }>()((_db, slot) => {
  const { stamp, seen, answered } = ofRequest(slot);
  const same = sql`select ${stamp} = ${slot("stamp")} and not ${seen} and ${answered}::jsonb = ${slot("answered")}::jsonb
    from runs where id = ${slot("runId")}`;
  return sql`select ${presuming(sql`(${same})`)}`;
});

function asked(spec: RunSpec, { id, results }: ModelRequest): Asked {
  const modelIds = results.map(({ modelId }) => modelId);
  return { runId: spec.run_id, id, connectionIds: connectionIdsOf(spec), modelIds };
}

export function footingOfRequest(spec: RunSpec, request: ModelRequest): Statement<RequestFooting> {
  const digests = [...request.earlier, request.prompt].map(({ digest }) => Buffer.from(digest, "hex"));
  return read({ ...asked(spec, request), digests });
}

/** For a footing that was expected and never read. It fails its transaction unless the request's own part of it is so. */
export function confirming(spec: RunSpec, request: ModelRequest, { stamp, answered }: RequestFooting): Statement {
  return asExpected({ ...asked(spec, request), stamp, answered: JSON.stringify(answered) });
}

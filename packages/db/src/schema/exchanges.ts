import type { Price, TokenUsage, Verdict } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { boolean, foreignKey, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { amount, bytes, createdAt, hex, id, isolated, moment, refers } from "./columns.ts";
import { connections } from "./resources.ts";
import { ofRun, runs } from "./runs.ts";

/** `reserved` is with the provider, `held` waits for a person, and `dropped` will never be delivered. */
export type ExchangeState = "reserved" | "held" | "released" | "dropped";

/** One model request and its reply. */
export const exchanges = pgTable(
  "exchanges",
  {
    ...ofRun,
    /** Chosen by the relay, so that a re-sent request finds its reply. */
    id: uuid().notNull(),
    bodyDigest: hex().notNull(),
    state: text().$type<ExchangeState>().notNull(),
    subAgent: text(),
    reservedCost: amount(),
    reservedTokens: amount(),
    /** Names the run and the prompt, so that a longer one can reserve from this one's settled count. */
    promptDigest: hex().notNull(),
    inputTokens: integer(),
    /** Kept only for a reply with calls, and only until the run ends. */
    sealedReply: bytes(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.id] }),
    // The planner expects a run to have few rows, and may answer any look-up by reading them all from an index that
    // begins with the run. So only one index of a table does.
    index("exchanges_by_prompt").on(t.promptDigest, t.orgId),
    index("exchanges_open")
      .on(t.orgId, t.runId)
      .where(sql`state = 'reserved'`),
    refers("exchanges_run", t, t.runId, runs),
  ],
);

export const toolCalls = pgTable(
  "tool_calls",
  {
    ...ofRun,
    id: id(),
    /** Null for a call of Remit's own. */
    exchangeId: uuid(),
    position: integer().notNull(),
    modelCallId: text().notNull(),
    /** `ask` until its approval is decided. */
    verdict: text().$type<Verdict>().notNull(),
    /** The call as the model made it, and its answer. Null for a call that went to the harness at once, and after the run. */
    sealed: bytes(),
    hasResult: boolean().notNull().default(false),
    /** How far a call to an MCP server has got. Null for any other. */
    execution: text().$type<"waiting" | "sent" | "done">(),
    /** Whoever sent it keeps moving this on. Once it has passed, the outcome is unknown. */
    sentUntil: moment(),
    /** The same for the same call in another try at the same request. */
    repeatKey: hex(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    index("tool_calls_by_exchange").on(t.exchangeId),
    index("tool_calls_repeats")
      .on(t.orgId, t.runId, t.repeatKey)
      .where(sql`repeat_key is not null`),
    index("tool_calls_by_model_id").on(t.orgId, t.runId, t.modelCallId),
    foreignKey({
      name: "tool_calls_exchange",
      columns: [t.orgId, t.runId, t.exchangeId],
      foreignColumns: [exchanges.orgId, exchanges.runId, exchanges.id],
    }),
  ],
);

export const usage = pgTable(
  "usage",
  {
    ...ofRun,
    exchangeId: uuid().notNull(),
    teamId: uuid().notNull(),
    initiatorId: uuid().notNull(),
    agentId: uuid().notNull(),
    repositoryId: uuid().notNull(),
    connectionId: uuid().notNull(),
    model: text().notNull(),
    price: json().$type<Price>(),
    /** Null when the provider did not say, and the reservation was charged. */
    reported: json().$type<TokenUsage>(),
    tokens: amount(),
    costNanoUsd: amount(),
    createdAt: createdAt(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.exchangeId] }),
    index("usage_by_time").on(t.orgId, t.createdAt),
    // The other ids are copies of the run's own. A key for each would lock four shared rows at every model call.
    refers("usage_run", t, t.runId, runs),
    refers("usage_connection", t, t.connectionId, connections),
  ],
);

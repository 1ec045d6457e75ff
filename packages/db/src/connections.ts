import type { Sql } from "postgres";
import type { Statement } from "./statement.ts";
import type { Tenant } from "./tenant.ts";
import { takingTurns } from "./turns.ts";

export interface Outgoing extends Pick<Statement, "text" | "params"> {
  /** Gives each row as an object, and not as an array. */
  named?: boolean;
}

export type Rows = unknown[][] & { command: string };

/** One of the pool's connections, which nobody else uses until it is released. */
export interface Connection {
  /** One round trip. Outside a transaction, the statements make one of their own. */
  send(statements: readonly Outgoing[]): Promise<Rows[]>;
  release(): void;
}

/** Sends a whole transaction of the tenant's in one round trip, and gives each statement's rows. */
export type SendWhole = (tenant: Tenant, statements: readonly Outgoing[]) => Promise<Rows[]>;

export interface Connections {
  /** `taker` is the id of the organisation whose share it counts against. */
  take(taker: string): Promise<Connection>;
  /** One round trip on a connection that is taken for it. */
  sendOnce(taker: string, statements: readonly Outgoing[]): Promise<Rows[]>;
  sendWhole: SendWhole;
}

export const POOL_SIZE = 10;
/** Transactions that wait for a lock hold their connections, so one tenant may not have them all. */
const MOST_FOR_A_TENANT = 7;
/** Drizzle asks for unprepared statements, which cost a second round trip each. */
const PREPARED = { prepare: true, simple: false };

/** It lasts until the transaction ends. */
export function entering({ orgId }: Tenant): Outgoing {
  return { text: "select set_config('app.org_id', $1, true)", params: [orgId] };
}

/**
 * What is sent whole finds its rows by their keys. So one plan serves every value, and planning each would cost more than
 * running it. That plan must use its index even if it was made while the table was small.
 */
export const BY_KEYS: Outgoing = {
  text: `select set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true),
    set_config('jit', 'off', true)`,
  params: [],
};

export function shareConnections(client: Sql): Connections {
  const inTurn = takingTurns(MOST_FOR_A_TENANT);

  function take(taker: string): Promise<Connection> {
    return new Promise((resolve, reject) => {
      inTurn(taker, async () => {
        using sql = await client.reserve();
        async function send(statements: readonly Outgoing[]): Promise<Rows[]> {
          const queries = statements.map(({ text, params, named }) => {
            const query = sql.unsafe(text, params as never[], PREPARED);
            return named ? query : query.values();
          });
          return (await sql.batch(queries as never[])) as unknown as Rows[];
        }
        await new Promise<void>((release) => resolve({ send, release }));
      }).catch(reject);
    });
  }

  async function sendOnce(taker: string, statements: readonly Outgoing[]): Promise<Rows[]> {
    const connection = await take(taker);
    try {
      return await connection.send(statements);
    } finally {
      connection.release();
    }
  }

  return {
    take,
    sendOnce,
    sendWhole: async (tenant, statements) =>
      (await sendOnce(tenant.orgId, [BY_KEYS, entering(tenant), ...statements])).slice(2),
  };
}

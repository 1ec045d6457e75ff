import { PostgresJsDatabase, PostgresJsSession } from "drizzle-orm/postgres-js";
import type { Sql } from "postgres";
import type { Append } from "./append.ts";
import { type Connection, type Connections, entering, type Outgoing, type Rows } from "./connections.ts";
import { dialect, type Statement } from "./statement.ts";
import type { Deferred, Tenant, TenantDb } from "./tenant.ts";

const BEGIN: Outgoing = { text: "begin", params: [] };
const COMMIT: Outgoing = { text: "commit", params: [] };
const ROLLBACK: Outgoing = { text: "rollback", params: [] };

/**
 * Takes no connection until an answer is needed. BEGIN then leaves with that statement, and COMMIT with whatever was
 * left for later, so a transaction that only writes is one round trip.
 */
export class Transaction {
  readonly db: TenantDb;
  readonly #connections: Connections;
  #connection: Promise<Connection> | undefined;
  #deferred: Deferred[] = [];
  #failure: { error: unknown } | undefined;
  #ended = false;

  constructor(connections: Connections, tenant: Tenant) {
    this.#connections = connections;
    const client = {
      unsafe: (text: string, params: unknown[]) => ({
        values: () => this.#ask({ text, params }),
        // oxlint-disable-next-line unicorn/no-thenable -- as the driver's own queries are
        then: (...handlers: Parameters<Promise<Rows>["then"]>) =>
          this.#ask({ text, params, named: true }).then(...handlers),
      }),
    };
    const session = new PostgresJsSession(client as unknown as Sql, dialect, undefined);
    this.db = Object.assign(new PostgresJsDatabase(dialect, session, undefined), tenant, {
      run: async <Row>(statement: Statement<Row>) => (await this.#ask(statement)).map(statement.decode),
      later: (statement: Deferred) => {
        this.#requireOpen();
        this.#deferred.push(statement);
      },
    });
  }

  #requireOpen(): void {
    // The connection now belongs to another transaction, perhaps another tenant's.
    if (this.#ended) throw new Error("A TenantDb was used after its transaction ended.");
  }

  #takeDeferred(): Statement[] {
    return this.#deferred.splice(0).map((one) => (typeof one === "function" ? one() : one));
  }

  async #send(last: Outgoing): Promise<Rows> {
    const statements = [...(this.#connection ? [] : [BEGIN, entering(this.db)]), ...this.#takeDeferred(), last];
    try {
      const connection = await (this.#connection ??= this.#connections.take(this.db.orgId));
      return (await connection.send(statements)).at(-1) as Rows;
    } catch (error) {
      this.#failure ??= { error };
      throw error;
    }
  }

  async #ask(statement: Outgoing): Promise<Rows> {
    this.#requireOpen();
    return this.#send(statement);
  }

  /** A transaction that only adds to one stream goes to `alone`, which may commit it with others like it. */
  async commit(alone: (append: Append) => Promise<void>): Promise<void> {
    this.#ended = true;
    // The work may have caught it, but PostgreSQL has given the transaction up.
    if (this.#failure) throw this.#failure.error;
    if (!this.#connection) {
      const statements = this.#takeDeferred();
      const [first] = statements;
      if (statements.length === 1 && first && "stream" in first) await alone(first as Append);
      else if (first) await this.#connections.sendWhole(this.db, statements);
      return;
    }
    if ((await this.#send(COMMIT)).command !== "COMMIT") throw new Error("The database rolled the transaction back.");
    (await this.#connection).release();
  }

  async rollBack(): Promise<void> {
    this.#ended = true;
    const connection = await this.#connection?.catch(() => undefined);
    // It fails only on a connection that is lost, and the transaction with it.
    await connection?.send([ROLLBACK]).catch(() => {});
    connection?.release();
  }
}

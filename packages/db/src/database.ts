import { drizzle } from "drizzle-orm/postgres-js";
import { openRestrictedClient } from "./connect.ts";
import { POOL_SIZE, shareConnections } from "./connections.ts";
import { createDirectory, type Directory } from "./directory.ts";
import { withoutValues } from "./errors.ts";
import { groupAppends } from "./group-commit.ts";
import { openLane } from "./lane.ts";
import type { Statement } from "./statement.ts";
import type { Tenant, TenantDb } from "./tenant.ts";
import { Transaction } from "./transaction.ts";

type RowsOf<Statements> = { [At in keyof Statements]: Statements[At] extends Statement<infer Row> ? Row[] : never };

export interface Database {
  /** Runs `work` in one transaction that sees and changes only the tenant's rows. */
  withTenant<Result>(tenant: Tenant, work: (db: TenantDb) => Promise<Result>): Promise<Result>;
  /** The same in one round trip, for statements that need nothing from each other's answers. */
  atOnce<const Statements extends Statement[]>(tenant: Tenant, ...statements: Statements): Promise<RowsOf<Statements>>;
  directory: Directory;
  close(): Promise<void>;
}

export async function openDatabase(url: string): Promise<Database> {
  const client = await openRestrictedClient(url, POOL_SIZE);
  // This leaves dates and JSON for Drizzle's columns to convert.
  drizzle(client);
  const direct = shareConnections(client);
  const connections = { ...direct, sendWhole: openLane(direct) };
  const appendInGroup = groupAppends(direct);

  return {
    async withTenant<Result>(tenant: Tenant, work: (db: TenantDb) => Promise<Result>): Promise<Result> {
      const transaction = new Transaction(connections, tenant);
      try {
        const result = await work(transaction.db);
        await transaction.commit((append) => appendInGroup(tenant, append));
        return result;
      } catch (error) {
        await transaction.rollBack();
        throw withoutValues(error);
      }
    },
    async atOnce<const Statements extends Statement[]>(tenant: Tenant, ...statements: Statements) {
      try {
        const answers = await connections.sendWhole(tenant, statements);
        return statements.map(({ decode }, at) => answers[at]?.map(decode)) as RowsOf<Statements>;
      } catch (error) {
        throw withoutValues(error);
      }
    },
    directory: createDirectory(client),
    close: () => client.end({ timeout: 2 }),
  };
}

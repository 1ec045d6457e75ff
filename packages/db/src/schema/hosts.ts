import { pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { isolated, refers } from "./columns.ts";
import { toolCalls } from "./exchanges.ts";
import { ofRun, runs } from "./runs.ts";

/** The call by which a live run asked for a host. Its answer holds for the rest of the run. */
export const askedHosts = pgTable(
  "asked_hosts",
  { ...ofRun, host: text().notNull(), callId: uuid().notNull() },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.runId, t.host] }),
    refers("asked_hosts_run", t, t.runId, runs),
    refers("asked_hosts_call", t, t.callId, toolCalls),
  ],
);

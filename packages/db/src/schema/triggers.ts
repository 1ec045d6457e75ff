import type { PauseCause, TriggerSettings, TriggerType } from "@remit/contracts";
import { sql } from "drizzle-orm";
import { boolean, index, json, pgTable, primaryKey, text, unique, uuid } from "drizzle-orm/pg-core";
import { bytes, hex, isolated, moment, refers } from "./columns.ts";
import { members, teams } from "./organisations.ts";
import { connections, owned } from "./resources.ts";

export const triggers = pgTable(
  "triggers",
  {
    ...owned,
    ownedBy: uuid().notNull(),
    type: text().$type<TriggerType>().notNull(),
    settings: json().$type<TriggerSettings>().notNull(),
    /** For github: the App. */
    connectionId: uuid(),
    /** Whether it was saved, with a second factor, for a production agent. */
    production: boolean().notNull().default(false),
    /** For webhook: the signing secret. */
    sealed: bytes(),
    /** For api. */
    tokenHash: hex(),
    tokenExpiresAt: moment(),
    /** When, and by whom, that secret or token was last set. */
    credentialSetAt: moment(),
    credentialSetBy: uuid(),
    pausedAt: moment(),
    pauseCause: text().$type<PauseCause>(),
    /** For a schedule that is in force: its next time. */
    dueAt: moment(),
  },
  (t) => [
    isolated(t.orgId),
    primaryKey({ columns: [t.orgId, t.id] }),
    unique("triggers_name").on(t.orgId, t.name),
    unique("triggers_token").on(t.orgId, t.tokenHash),
    index("triggers_due")
      .on(t.dueAt)
      .where(sql`due_at is not null`),
    refers("triggers_team", t, t.teamId, teams),
    refers("triggers_owner", t, t.ownedBy, members),
    refers("triggers_credential_setter", t, t.credentialSetBy, members),
    refers("triggers_connection", t, t.connectionId, connections),
  ],
);

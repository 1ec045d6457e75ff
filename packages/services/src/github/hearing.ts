import { chooseRepository } from "@remit/core";
import { type TenantDb, triggers } from "@remit/db";
import { and, eq, isNull } from "drizzle-orm";
import { whyUnusable } from "../connections/bind.ts";
import type { ConnectionRow } from "../connections/read.ts";
import { covers, githubName } from "../repositories/address.ts";
import { placeOf } from "../repositories/connection.ts";
import type { TriggerRow } from "../triggers/rows.ts";
import type { Happening } from "./read.ts";

export function triggersOf(db: TenantDb, connectionId: string): Promise<TriggerRow[]> {
  const live = and(eq(triggers.connectionId, connectionId), isNull(triggers.archivedAt));
  return db.select().from(triggers).where(live).orderBy(triggers.name);
}

function isWithin(connection: ConnectionRow, { repository, installation }: Happening): boolean {
  const name = covers(placeOf(connection), repository.clone_url) && githubName(repository.clone_url);
  const isNamed = name && `${name.owner}/${name.repo}`.toLowerCase() === repository.full_name.toLowerCase();
  return Boolean(isNamed) && (connection.settings.installation_id ?? installation) === installation;
}

/** Why the trigger's team may not see the event, or null. The reason says nothing of its content. */
export function whyHidden(connection: ConnectionRow, trigger: TriggerRow, happening: Happening): string | null {
  const unusable = whyUnusable(connection, { teamId: trigger.teamId, memberId: trigger.ownedBy });
  if (unusable) return unusable;
  if (!isWithin(connection, happening)) return `It is about a repository that ${connection.name} does not cover.`;
  const chosen = chooseRepository(trigger.settings.repositories ?? [], happening.repository.full_name);
  return chosen ? null : "It is about a repository that `repositories` does not choose.";
}

/** Why the trigger does not listen for it, or null. */
export function whyUnheard({ settings }: TriggerRow, { ask, repository }: Happening): string | null {
  if (ask.kind === "nothing") return ask.why;
  if (!settings.events?.includes(ask.kind)) return `The trigger's \`events\` do not include ${ask.kind}.`;
  if (ask.kind === "label" && !settings.labels?.some((label) => label.toLowerCase() === ask.label.toLowerCase())) {
    return `The label ${ask.label} is not among the trigger's \`labels\`.`;
  }
  // Remit pushes to no fork, whose owner could otherwise escape a review by the name of a branch.
  const head = ask.kind === "mention" ? undefined : ask.pull.head;
  const couldLoop = settings.publish && head?.repo?.id === repository.id && head.ref.startsWith("remit/");
  return couldLoop ? "Remit published this pull request, and a trigger that publishes would answer it for ever." : null;
}

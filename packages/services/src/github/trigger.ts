import { RemitError, type TriggerDocument } from "@remit/contracts";
import { connectionNamed, requireType } from "../connections/bind.ts";
import type { ConnectionRow } from "../connections/read.ts";
import type { Context } from "../operation/define.ts";

/** The App whose events a github trigger hears. */
export async function connectionFor(
  { db, caller }: Context,
  teamId: string,
  document: TriggerDocument,
): Promise<ConnectionRow> {
  const named = await connectionNamed(db, { teamId, memberId: caller.member.id }, document.connection ?? "");
  const row = requireType(named, ["github"], "A github trigger");
  if (row.memberId === null && row.settings.app_id !== undefined) return row;
  throw new RemitError("invalid_document", `A github trigger needs a team's GitHub App, and ${row.name} is not one.`);
}

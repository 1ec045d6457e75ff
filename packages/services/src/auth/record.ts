import type { OrgEntry } from "@remit/contracts";
import { members } from "@remit/db";
import { eq } from "drizzle-orm";
import { tenantsOf } from "../access/tenants.ts";
import { watchSignIns } from "../incidents/detectors/sign-ins.ts";
import { isFirstLately } from "../operation/refusals.ts";
import { systemActor, transact } from "../operation/transact.ts";
import type { Platform } from "../platform/platform.ts";

interface Holder {
  user: { id: string };
  boundTo: string | null;
}

/** Records what a person does to their account, in each organisation that it reaches. Call it before the change. */
export async function recordForPerson(platform: Platform, { user, boundTo }: Holder, entry: OrgEntry): Promise<void> {
  const theirs = eq(members.userId, user.id);
  for (const tenant of await tenantsOf(platform, user.id, boundTo)) {
    await transact(platform, { tenant, actor: systemActor("outsider") }, async (work) => {
      const { db, audit } = work;
      if (entry.type === "member.signed_in") await db.update(members).set({ lastSignedInAt: new Date() }).where(theirs);
      for (const { id } of await db.select({ id: members.id }).from(members).where(theirs)) {
        // Whoever failed has not shown that they are the member.
        if (entry.type === "member.sign_in_refused") audit({ ...entry, payload: { ...entry.payload, member_id: id } });
        else audit(entry, { kind: "member", id });
      }
      if (entry.type === "member.sign_in_refused") await watchSignIns(work);
    });
  }
}

/** Runs a check of a password or a factor, and records it if it fails or, once a minute, if it is not even tried. */
export async function recordingFailure(
  platform: Platform,
  holder: Holder | null,
  method: string,
  check: () => Promise<boolean>,
): Promise<boolean> {
  const record = async (reason: string): Promise<void> => {
    if (holder)
      await recordForPerson(platform, holder, { type: "member.sign_in_refused", payload: { method, reason } });
  };
  const right = await check().catch(async (error: Error & { code?: string }) => {
    if (error.code === "rate_limited" && isFirstLately(`${holder?.user.id}/${holder?.boundTo}/${method}`))
      await record(error.message);
    throw error;
  });
  if (!right) await record(`The ${method} was not right.`);
  return right;
}

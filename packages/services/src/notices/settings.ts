import { type NoticeSettings, routes } from "@remit/contracts";
import { members } from "@remit/db";
import { and, eq, ne } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";

async function view({ db, caller, platform }: Context): Promise<NoticeSettings> {
  const { approvalMail } = only(await db.select().from(members).where(eq(members.id, caller.member.id)));
  return { approval_mail: approvalMail, mail_available: platform.settings.mail !== undefined };
}

export const getNotices = defineOperation({ ...routes.getNotices, handle: view });

export const setNotices = defineOperation({
  ...routes.setNotices,
  async handle(context, { approval_mail: approvalMail }) {
    const { id } = context.caller.member;
    const differs = and(eq(members.id, id), ne(members.approvalMail, approvalMail));
    const { count } = await context.db.update(members).set({ approvalMail }).where(differs);
    if (count > 0) context.audit({ type: "member.changed", payload: { id, fields: ["approval mail"] } });
    return view(context);
  },
});

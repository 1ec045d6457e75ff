import { type Member, type Permission, SCENARIO_TITLES } from "@remit/contracts";
import { can } from "@remit/core";
import { drillPlays, members, notices, reviews, type TenantDb } from "@remit/db";
import { eq, type SQL } from "drizzle-orm";
import { only } from "../access/scope.ts";
import { activePeople } from "../members/read.ts";
import { NOW } from "../operation/clock.ts";
import type { Work } from "../operation/transact.ts";
import { homeOf } from "../organisations/read.ts";
import type { Mail } from "../platform/mail.ts";

// The mail about drills and reviews.

const FOR = { drill: "drills:run", review: "reviews:sign" } satisfies Record<string, Permission>;

async function holders(db: TenantDb, about: keyof typeof FOR, among?: SQL): Promise<Member[]> {
  const people = await activePeople(db, among);
  return people.filter(({ grants }) => can(grants, FOR[about]));
}

/** Owes a mail to each person who may act on it. */
export async function mailHolders({ db, platform }: Work, about: keyof typeof FOR, subjectId: string): Promise<void> {
  const people = platform.settings.mail ? await holders(db, about) : [];
  const rows = people.map(({ id }) => ({ about, subjectId, memberId: id, dueAt: NOW }));
  if (rows.length > 0) await db.insert(notices).values(rows);
}

export async function aboutDrill(
  work: Work,
  { subjectId }: { subjectId: string },
  memberId: string,
): Promise<Mail | null> {
  const [person] = await holders(work.db, "drill", eq(members.id, memberId));
  if (!person) return null;
  const plays = await work.db.select().from(drillPlays).where(eq(drillPlays.drillId, subjectId));
  const lines = plays.flatMap(({ policy, findings }) =>
    (findings ?? []).flatMap(({ scenario, fix }) =>
      fix && !fix.known ? `- ${policy}: ${SCENARIO_TITLES[scenario]}` : [],
    ),
  );
  const { org, home } = await homeOf(work);
  const paragraphs = [
    "These attempts got through in a drill, and had not in the one before. Only decoys were at stake.",
    lines.join("\n"),
    `See the rules to add:\n${home}/security/drills/${subjectId}`,
    "You get this because you may run drills. What gets through again sends no more mail.",
  ];
  return { to: person.email, subject: `[${org}] A drill got through a policy`, text: `${paragraphs.join("\n\n")}\n` };
}

export async function aboutReview(
  work: Work,
  { subjectId }: { subjectId: string },
  memberId: string,
): Promise<Mail | null> {
  const [person] = await holders(work.db, "review", eq(members.id, memberId));
  const { quarter, remindAt } = only(await work.db.select().from(reviews).where(eq(reviews.id, subjectId)));
  if (!person || remindAt === null) return null;
  const { org, home } = await homeOf(work);
  const paragraphs = [
    `The access and audit review of ${quarter} is open. Check who has access and what happened, and sign it off:`,
    `${home}/security/reviews/${subjectId}`,
    "You get this because you may sign it off. It comes each week until someone has.",
  ];
  const subject = `[${org}] The review of ${quarter} needs a sign-off`;
  return { to: person.email, subject, text: `${paragraphs.join("\n\n")}\n` };
}

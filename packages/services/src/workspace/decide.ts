import { type Manifest, RemitError, routes } from "@remit/contracts";
import { manifests, repositories, runs } from "@remit/db";
import { and, eq } from "drizzle-orm";
import { requireSecondFactor } from "../access/production.ts";
import { authorise, found, refuseService } from "../access/scope.ts";
import { countRows } from "../operation/count.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { viewManifest } from "./read.ts";
import { trustsText } from "./rows.ts";

interface Decision {
  manifest_id: string;
  digest?: string | undefined;
  reason?: string | undefined;
}

async function guardProduction(
  { db, caller }: Context,
  { id, name }: { id: string; name: string },
  what: string,
): Promise<void> {
  if ((await countRows(db, runs, and(eq(runs.repositoryId, id), eq(runs.production, true)))) > 0) {
    requireSecondFactor(caller, `${what} of ${name}, on which production agents run,`);
  }
}

async function decide(context: Context, status: "approved" | "rejected", decision: Decision): Promise<Manifest> {
  const { db, caller, audit } = context;
  const { manifest_id: id, reason } = decision;
  await db.select({ id: manifests.id }).from(manifests).where(eq(manifests.id, id)).for("no key update");
  const manifest = await viewManifest(context, id);
  const { repository, digest } = manifest;
  authorise(caller, "repositories:trust", repository.team_id);
  if (status === "approved") refuseService(caller, "approve a configuration");
  if ((decision.digest ?? digest) !== digest) {
    throw new RemitError("conflict", `The manifest's digest is ${digest}, and not the one that was given.`);
  }
  if (manifest.status === status) return manifest;
  if (status === "approved") await guardProduction(context, repository, "Approving the configuration");
  await db
    .update(manifests)
    .set({ status, decidedBy: caller.member.id, decidedAt: new Date() })
    .where(eq(manifests.id, id));
  const payload = { id, repository_id: repository.id, repository: repository.name, digest, ...(reason && { reason }) };
  audit({ type: `workspace.${status}`, payload });
  return viewManifest(context, id);
}

export const approveManifest = defineOperation({
  ...routes.approveManifest,
  handle: (context, decision) => decide(context, "approved", decision),
});

export const rejectManifest = defineOperation({
  ...routes.rejectManifest,
  handle: (context, decision) => decide(context, "rejected", decision),
});

export const trustRepositoryText = defineOperation({
  ...routes.trustRepositoryText,
  async handle(context, { name, trusted }) {
    const { db, audit } = context;
    const named = eq(repositories.name, name);
    const row = found(await db.select().from(repositories).where(named).for("no key update"), `repository ${name}`);
    if (trusted && !row.url) {
      throw new RemitError("conflict", `The repository ${name} is uploaded each time, so it has no default branch.`);
    }
    if (trusted && !trustsText(row)) await guardProduction(context, row, "Trusting the text");
    await db
      .update(repositories)
      .set({ textTrustedFor: trusted ? row.url : null })
      .where(named);
    if (trusted !== trustsText(row)) {
      audit({ type: "workspace.text_trust_changed", payload: { repository_id: row.id, repository: name, trusted } });
    }
    return { name, trusts_text: trusted };
  },
});

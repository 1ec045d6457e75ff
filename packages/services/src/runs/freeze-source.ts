import { type NewRun, RemitError, type RunSource, type RunSpec } from "@remit/contracts";
import { uploads } from "@remit/db";
import { and, eq } from "drizzle-orm";
import type { ConnectionRow } from "../connections/read.ts";
import type { Context } from "../operation/define.ts";
import { whyNeverPublished } from "../publishing/plan.ts";
import { connectionToFetch } from "../repositories/connection.ts";
import { resolveRepository } from "../repositories/resolve.ts";
import type { RepositoryRow } from "../repositories/save.ts";

/** `inherited` is an upload that the caller reached through an earlier run, and so need not own. */
async function freezeSource(
  context: Context,
  repository: RepositoryRow,
  request: NewRun,
  inherited: boolean,
): Promise<RunSource> {
  const common = { repository_id: repository.id, ref: request.ref ?? null };
  if (!("upload_id" in request.repository)) {
    if (repository.url) return { kind: "url", url: repository.url, ...common };
    const fix = "Start the run with `remit run --repo PATH`.";
    throw new RemitError(
      "unknown_reference",
      `The repository ${repository.name} has no URL; it is uploaded each time. ${fix}`,
    );
  }
  const own = inherited ? undefined : eq(uploads.memberId, context.caller.member.id);
  const [upload] = await context.db
    .select()
    .from(uploads)
    .where(and(eq(uploads.id, request.repository.upload_id), own));
  if (!upload) throw new RemitError("unknown_reference", "You have no such upload. Upload the bundle first.");
  return { kind: "upload", upload_id: upload.id, sha256: upload.sha256, ...common };
}

/** Where a run's work comes from and goes to, with the connections that must be bound for that. */
export async function freezeOrigin(
  context: Context,
  teamId: string,
  request: NewRun,
  { inherited, own }: { inherited: boolean; own: ConnectionRow[] },
): Promise<Pick<RunSpec, "source" | "publish"> & { connections: ConnectionRow[] }> {
  const repository = await resolveRepository(context, teamId, request.repository);
  const named = await freezeSource(context, repository, request, inherited);
  const fetching =
    named.kind === "url" ? await connectionToFetch(context.db, teamId, repository, named.url, own) : undefined;
  const source = { ...named, ...(fetching && { connection_id: fetching.id }) };
  const connections = fetching && !own.includes(fetching) ? [...own, fetching] : own;
  if (!request.publish) return { source, connections };

  const never = whyNeverPublished({ source, tier: request.tier });
  if (never) throw new RemitError("invalid_input", never);
  const { base } = request.publish;
  return { source, connections, publish: { ...(base && { base }) } };
}

import { hashJson } from "@remit/core";
import { uploads } from "@remit/db";
import { eq } from "drizzle-orm";
import { connectionsOfRun, userOf, whyUnbound } from "../connections/bind.ts";
import { type Lease, withLease } from "../execution/lease.ts";
import { registriesOf } from "./registries.ts";

/**
 * The keys under which a run looks for a setup's result. It stores only under the first. Setup runs the repository's
 * code, so each branch and each uploader has a key of their own, and only the default branch's is read by others. Null
 * if a registry has been taken from the run, since cached packages must not outlast the access that fetched them.
 */
export function setupCacheKeys(lease: Lease, inputs: unknown): Promise<[string, ...string[]] | null> {
  const { spec } = lease;
  const { org_id, team_id, source, setup, policies } = spec;
  const registries = registriesOf(spec);
  const keyFor = (origin: object): string =>
    hashJson({
      org_id,
      team_id,
      repository_id: source.repository_id,
      commands: setup?.commands ?? [],
      hosts: setup?.hosts ?? [],
      registries,
      baseline: policies.find(({ baseline }) => baseline)?.document ?? null,
      inputs,
      origin,
    });

  return withLease(lease, async ({ db }) => {
    const rows = await connectionsOfRun(db, spec);
    const usable = registries.every((bound) =>
      rows.some((row) => row.id === bound.id && whyUnbound(row, bound, userOf(spec)) === null),
    );
    if (!usable) return null;
    if (source.kind === "url") {
      const { url, ref } = source;
      return [keyFor({ url, ref }), ...(ref === null ? [] : [keyFor({ url, ref: null })])];
    }
    // Not whoever started the run, who may be repeating another's.
    const [upload] = await db.select().from(uploads).where(eq(uploads.id, source.upload_id));
    return [keyFor({ uploader: upload?.memberId ?? source.upload_id })];
  });
}

import { appendEvents } from "@remit/db";
import { createRedactor } from "@remit/core";
import type { Org, Stack } from "./stack.ts";

/** Adds a pattern, a file, and a quarantined file. */
export async function artifactInputs(stack: Stack, org: Org, run_id: string) {
  await org.call("saveRedactionPattern", { name: "spare", pattern: "SPARE-[0-9]{6}" });
  const blob = await stack.platform.blobs.put(org.tenant, [Buffer.from(run_id)]);
  const findings = [{ cause: "secret", path: "held.txt", line: 1, detail: "It holds a secret." }];
  const files = [{ path: "notes.txt" }, { path: "held.txt", findings }].map((file) => ({
    kind: "file",
    ...blob,
    ...file,
  }));
  await stack.admin`insert into artifacts (org_id, run_id, kind, path, size, sha256, findings)
    select ${org.tenant.orgId}, ${run_id}, kind, path, size, decode(sha256, 'hex'), coalesce(findings, '[]')
    from jsonb_to_recordset(${stack.admin.json(files)}) as files (kind text, path text, size int, sha256 text, findings json)`;
  const actor = { kind: "system", id: "worker" } as const;
  const events = files.map((file) => ({ type: "artifact.stored", actor, payload: createRedactor().json(file) }));
  await stack.platform.database.withTenant(org.tenant, (db) => appendEvents(db, run_id, events));
  return {
    listArtifacts: { run_id },
    getRunFile: { run_id, path: "notes.txt" },
    releaseArtifact: { run_id, kind: "file" as const, path: "held.txt", reason: "It is a sample." },
    listRedactionPatterns: {},
    saveRedactionPattern: { name: "new", pattern: "NEW-[0-9]{6}" },
    removeRedactionPattern: { name: "spare" },
    tryRedaction: { text: "SPARE-123456" },
  };
}

import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";

// What workers have found out about this install, as small files in the data folder. The newest word stands.

const at = z.iso.datetime();

const REPORTS = {
  worker: z.object({ at, stopped: z.boolean() }),
  sandbox: z.object({
    at,
    provider: z.string(),
    check: z.union([
      z.object({ ok: z.literal(true), warnings: z.array(z.string()) }),
      z.object({ ok: z.literal(false), cause: z.string(), fix: z.string() }),
    ]),
  }),
  /** The ids that match and are not accepted, and those of them that the operator has been told of. */
  advisories: z.object({ at, open: z.array(z.string()), told: z.array(z.string()) }),
};

type Name = keyof typeof REPORTS;
type Report<Of extends Name> = z.infer<(typeof REPORTS)[Of]>;

const pathOf = (dataDir: string, name: string): string => join(dataDir, "reports", name);

export async function writeReport<Of extends Name>(
  dataDir: string,
  name: Of,
  report: Omit<Report<Of>, "at">,
): Promise<void> {
  const draft = pathOf(dataDir, `${randomUUID()}.part`);
  await mkdir(pathOf(dataDir, ""), { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify({ at: new Date().toISOString(), ...report }), { mode: 0o600 });
  await rename(draft, pathOf(dataDir, `${name}.json`));
}

/** Null if there is none that can be read. */
export async function readReport<Of extends Name>(dataDir: string, name: Of): Promise<Report<Of> | null> {
  try {
    return REPORTS[name].parse(JSON.parse(await readFile(pathOf(dataDir, `${name}.json`), "utf8"))) as Report<Of>;
  } catch {
    return null;
  }
}

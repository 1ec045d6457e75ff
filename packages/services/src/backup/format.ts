import { z } from "zod";

// A backup is a gzipped tar: the manifest, the data folder's own files, each table, and the uploads and artifacts.

export const MANIFEST = "manifest.json";

/** The folders of the data folder that nothing else could make again. */
export const KEPT_FOLDERS = ["keys", "signer", "erasing"];

const PART = String.raw`\w[\w.-]*`;
export const MEMBER = new RegExp(`^(${MANIFEST}|(${[...KEPT_FOLDERS, "tables", "blobs"].join("|")})(/${PART}){1,2})$`);

export const Manifest = z.object({
  format: z.literal(1),
  created_at: z.iso.datetime(),
  migrations: z.int().positive(),
  organisations: z.int(),
  tables: z.array(z.object({ name: z.string().regex(/^\w+\.\w+$/), columns: z.array(z.string()).min(1) })),
});
export type Manifest = z.infer<typeof Manifest>;

export interface BackupSummary {
  created_at: string;
  organisations: number;
  files: number;
}

import { openAsBlob, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Client, MAX_UPLOAD_BYTES, Name, type NewRun } from "@remit/contracts";
import { note } from "../../bootstrap/progress.js";
import { escapeLine } from "../output/terminal.ts";
import { createBundle } from "./bundle.ts";
import { resourceName } from "./git.ts";
import { requireAgent } from "./lookup.ts";
import { listAll } from "./pages.ts";

type Source = Pick<NewRun, "repository" | "ref">;

const mebibytes = (bytes: number): string => `${Math.max(0.1, bytes / 1024 ** 2).toFixed(1)} MiB`;

async function upload(client: Client, folder: string, ref: string | undefined): Promise<Source> {
  const scratch = await mkdtemp(join(tmpdir(), "remit-upload-"));
  try {
    const { file, root, notes } = await createBundle(folder, ref, scratch);
    const blob = await openAsBlob(file);
    if (blob.size > MAX_UPLOAD_BYTES) {
      throw new Error(
        `${root} packs to ${mebibytes(blob.size)}, and an upload may be ${mebibytes(MAX_UPLOAD_BYTES)}. ` +
          "Run on its URL, or on a clone made with `git clone --depth 1`.",
      );
    }
    note(escapeLine([`Uploading ${root} (${mebibytes(blob.size)}).`, ...notes].join(" ")));
    const { id } = await client.call("createUpload", { body: blob.stream() });
    return { repository: { name: resourceName(root), upload_id: id } };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function isRegistered(client: Client, name: string): Promise<boolean> {
  const all = await listAll(client, "listRepositories", {});
  return all.some((repository) => repository.name === name && repository.url !== null);
}

/** Turns what `--repo` was given into a run's source, uploading it if it is on this machine. */
export async function resolveSource(
  client: Client,
  { repo, ref, agent, pr: toPublish }: { repo: string; ref?: string; agent: string; pr?: boolean },
): Promise<Source> {
  if (/^https?:\/\//i.test(repo)) return { repository: { url: repo }, ref };
  const folder = repo.startsWith("file://") ? fileURLToPath(repo) : resolve(repo);
  const isFolder = repo !== "" && statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true;
  // A folder that happens to share a registered repository's name must not be uploaded in its place.
  if (Name.safeParse(repo).success && (!isFolder || (await isRegistered(client, repo)))) {
    return { repository: { name: repo }, ref };
  }
  if (isFolder && toPublish) {
    throw new Error(
      "A folder is uploaded, so --pr has nowhere to publish to. Give --repo its https:// address, or its name.",
    );
  }
  if (isFolder) {
    // An upload can be large, and is kept even if no run comes of it.
    await requireAgent(client, agent);
    return upload(client, folder, ref);
  }
  throw new Error(
    /^(\w+:\/\/|[\w.-]+@[\w.-]+:)/.test(repo) && !repo.startsWith("file://")
      ? "Remit fetches only over https. Give the repository's https:// address, or the path of a clone."
      : `There is no folder ${JSON.stringify(repo)}. Give --repo a repository's name, path or https:// address.`,
  );
}

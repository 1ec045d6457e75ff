import { type FileHandle, open } from "node:fs/promises";
import { refNotFound, unavailable } from "./error.ts";
import { gitSaid, initRepository, type ObjectFormat, runGit, type Scratch, TOLERATED_FAULTS } from "./git.ts";
import { commitOf, commitStartingWith, couldBeId, isFullId } from "./refs.ts";

interface Header {
  format: ObjectFormat;
  refs: Map<string, string>;
  packStart: number;
}

const MAX_HEADER_BYTES = 8 * 1024 ** 2;
const REMAKE = "Make it with `git bundle create FILE HEAD` in a clone that is neither shallow nor partial.";

// Read here because `git fetch` would take a file that says `gitdir: PATH` as a way to any repository on this host.
async function readHeader(file: FileHandle, size: number): Promise<Header> {
  const { buffer } = await file.read({ buffer: Buffer.alloc(Math.min(size, MAX_HEADER_BYTES)), position: 0 });
  const end = buffer.indexOf("\n\n");
  const [signature = "", ...lines] = buffer.toString("utf8", 0, Math.max(end, 0)).split("\n");
  if (!/^# v[23] git bundle$/.test(signature)) throw unavailable(`The upload is not a git bundle. ${REMAKE}`);

  const header: Header = { format: "sha1", refs: new Map(), packStart: end + 2 };
  for (const line of lines) {
    const [id = "", name] = line.split(" ");
    if (line.startsWith("-") || line.startsWith("@filter=")) {
      throw unavailable(`The bundle holds only part of its history. ${REMAKE}`);
    }
    if (line === "@object-format=sha256") header.format = "sha256";
    else if (name && isFullId(id)) header.refs.set(name, id);
    else if (line !== "@object-format=sha1") throw unavailable(`The bundle's header is damaged. ${REMAKE}`);
  }
  return header;
}

async function unpack(scratch: Scratch, path: string, maxBytes: number): Promise<Header> {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    throw unavailable(`The uploaded bundle could not be opened (${error.code}). Upload it again.`);
  });
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.size === 0) throw unavailable(`The upload is empty. ${REMAKE}`);
    if (stats.size > maxBytes) throw unavailable(`The bundle is larger than the limit of ${maxBytes} bytes.`);
    const header = await readHeader(file, stats.size);
    await initRepository(scratch, header.format);
    const strict = `--strict=${TOLERATED_FAULTS.map((fault) => `${fault}=ignore`).join(",")}`;
    const input = file.createReadStream({ start: header.packStart });
    const result = await runGit(scratch, ["index-pack", "--stdin", strict], { input }).finally(() => input.destroy());
    if (!result.ok) throw unavailable(`The bundle is damaged or incomplete. ${REMAKE} ${gitSaid(result)}`);
    return header;
  } finally {
    await file.close();
  }
}

export async function fetchBundle(
  scratch: Scratch,
  path: string,
  ref: string | null,
  maxBytes: number,
): Promise<string> {
  const { refs } = await unpack(scratch, path, maxBytes);
  const name = ref ?? "HEAD";
  // Git's own order. A branch that is named like a commit cannot stand in for that commit.
  const prefixes = ["", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"];
  const id = isFullId(name) ? name : prefixes.map((prefix) => refs.get(prefix + name)).find(Boolean);
  if (id === undefined && couldBeId(name)) return commitStartingWith(scratch, name);
  const commit = id === undefined ? null : await commitOf(scratch, id);
  if (commit === null) throw refNotFound(ref);
  return commit;
}

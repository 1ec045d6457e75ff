import { buffer } from "node:stream/consumers";
import type { Egress } from "@remit/egress";
import type { ObjectFormat } from "./git.ts";
import { isFullId } from "./refs.ts";
import type { Remote } from "./remote.ts";

// Git takes a new connection and three requests to learn that nothing has changed. Its protocol's `ls-refs` needs one.

export interface Tip {
  commit: string;
  branch: string | undefined;
  /** The default branch is at the same commit. */
  isDefault: boolean;
}

interface Asking extends Pick<Remote, "url" | "login"> {
  egress: Egress;
  format: ObjectFormat;
  signal: AbortSignal;
}

const LIMITS = { timeoutMs: 5000, maxBytes: 256 * 1024 };
const [DELIMITER, FLUSH] = ["0001", "0000"];
const REF = /^(?<commit>[0-9a-f]+) (?<name>[^ \n]+)(?: symref-target:(?<target>[^ \n]+))?\n?$/;

function packet(line: string): string {
  return `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, "0")}${line}\n`;
}

/** Throws unless the answer is a whole list of refs. */
function refsIn(answer: Buffer): Map<string, { commit: string; target?: string }> {
  const refs = new Map<string, { commit: string; target?: string }>();
  let rest = answer;
  while (rest.toString("latin1", 0, 4) !== FLUSH) {
    const length = Number.parseInt(rest.toString("latin1", 0, 4), 16);
    const { commit, name, target } = (length > 4 && REF.exec(rest.toString("utf8", 4, length))?.groups) || {};
    if (!commit || !name) throw new Error("The answer is not a list of refs.");
    refs.set(name, { commit, target });
    rest = rest.subarray(length);
  }
  return refs;
}

async function listRefs({ egress, url, login, format, signal }: Asking, names: string[]): Promise<Buffer> {
  const command = ["command=ls-refs", ...(format === "sha1" ? [] : [`object-format=${format}`])];
  const wanted = ["symrefs", ...names.map((name) => `ref-prefix ${name}`)];
  const { status, body } = await egress.request({
    url: url.href.replace(/\/?$/, "/git-upload-pack"),
    method: "POST",
    headers: {
      "content-type": "application/x-git-upload-pack-request",
      accept: "application/x-git-upload-pack-result",
      "git-protocol": "version=2",
      "user-agent": "git/remit",
      ...(login && { authorization: login.authorization }),
    },
    body: [...command.map(packet), DELIMITER, ...wanted.map(packet), FLUSH].join(""),
    signal,
    ...LIMITS,
  });
  const answer = await buffer(body);
  if (status !== 200) throw new Error(`The host answered ${status}.`);
  return answer;
}

/** Where the host has a branch or, for null, its HEAD. Null for any other ref and any trouble, which are left to git. */
export async function askForTip(asking: Asking, ref: string | null): Promise<Tip | null> {
  if (ref !== null && (isFullId(ref) || ref.startsWith("refs/"))) return null;
  // Git takes any of these before a branch of the same name.
  const rivals = ref === null ? [] : [ref, `refs/${ref}`, `refs/tags/${ref}`];
  const name = ref === null ? "HEAD" : `refs/heads/${ref}`;
  const refs = await listRefs(asking, ["HEAD", name, ...rivals])
    .then(refsIn)
    .catch(() => null);
  const found = refs?.get(name);
  if (!refs || !found || rivals.some((rival) => refs.has(rival))) return null;
  return {
    commit: found.commit,
    branch: ref ?? /^refs\/heads\/(.+)/.exec(found.target ?? "")?.[1],
    isDefault: refs.get("HEAD")?.commit === found.commit,
  };
}

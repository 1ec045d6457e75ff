import { existsSync } from "node:fs";
import { join } from "node:path";
import type { EgressProxy } from "@remit/egress";
import { refNotFound, unavailable } from "./error.ts";
import { type GitResult, gitSaid, mustRunGit, runGit, type Scratch, TOLERATED_FAULTS } from "./git.ts";
import { commitOf, commitStartingWith, couldBeId, isFullId } from "./refs.ts";

export interface Remote {
  url: URL;
  proxy: EgressProxy;
}

/** The remote names its objects with another hash than the scratch repository does. */
export class FormatMismatch extends Error {}

const FETCHED = "refs/fetched";

// Git's "infinite" depth. Asking for a depth rules out the dumb protocol, whose objects git does not fsck, and makes
// git ask the remote even for a commit that the cache has.
const FLAGS = ["--quiet", "--depth=2147483647", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];

const NOT_THERE = /couldn't find remote ref|not our ref|unadvertised object|no such remote ref|want \w+ not valid/;

const CAUSES: [RegExp, string][] = [
  [/could not read Username|Authentication failed|returned error: 40[13]/, "It is private, or does not exist."],
  [/returned error: 30\d/, "Its server answered with a redirect. Use the address it leads to."],
  [/repository '.*' not found/, "Its server has no repository at that address. Check the URL."],
  [/dumb http|is this a git repository/, "That address does not speak git's smart HTTP protocol. Check the URL."],
  [/fsck error/, "It holds a malformed or unsafe object."],
  [/Operation too slow/, "Its server stopped sending. Try again later."],
];

function configFor({ url, proxy }: Remote): Record<string, string> {
  return {
    [`protocol.${url.protocol.slice(0, -1)}.allow`]: "always",
    "http.proxy": proxy.url,
    "http.proxyAuthMethod": "basic",
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    "fetch.fsckObjects": "true",
    // The cache shares packs, not loose objects.
    "fetch.unpackLimit": "1",
    ...Object.fromEntries(TOLERATED_FAULTS.map((fault) => [`fetch.fsck.${fault}`, "ignore"])),
  };
}

function explain(result: GitResult): string {
  const cause = CAUSES.find(([pattern]) => pattern.test(result.stderr))?.[1];
  return cause ? `${cause} ${gitSaid(result)}` : gitSaid(result);
}

/** False when the remote has no such ref. */
async function fetchRefs(scratch: Scratch, remote: Remote, refspecs: string[]): Promise<boolean> {
  const result = await runGit(scratch, ["fetch", ...FLAGS, "--", remote.url.href, ...refspecs], {
    config: configFor(remote),
  });
  const refusal = remote.proxy.refusal();
  if (refusal) throw unavailable(refusal.message);
  if (existsSync(join(scratch.gitDir, "shallow"))) {
    throw unavailable("It is a shallow clone, which lacks part of its history. Use the address of a full one.");
  }
  if (result.ok) return true;
  if (/mismatched algorithms/.test(result.stderr)) throw new FormatMismatch(gitSaid(result));
  if (NOT_THERE.test(result.stderr)) return false;
  throw unavailable(explain(result));
}

export async function fetchRemote(scratch: Scratch, remote: Remote, ref: string | null): Promise<string> {
  const name = ref ?? "HEAD";
  if (await fetchRefs(scratch, remote, [`+${name}:${FETCHED}/wanted`])) {
    // A branch that is named like a commit cannot stand in for that commit.
    const commit = await commitOf(scratch, isFullId(name) ? name : `${FETCHED}/wanted`);
    if (commit === null) throw refNotFound(ref);
    return commit;
  }
  if (!couldBeId(name)) throw refNotFound(ref);

  // No server takes a short id, and some take no id at all.
  await fetchRefs(scratch, remote, [`+refs/heads/*:${FETCHED}/heads/*`, `+refs/tags/*:${FETCHED}/tags/*`]);
  // The cache may hold a commit that the remote has since dropped.
  const isOnRemote = async (commit: string): Promise<boolean> =>
    (await mustRunGit(scratch, ["for-each-ref", "--count=1", `--contains=${commit}`, FETCHED])) !== "";
  return commitStartingWith(scratch, name, isOnRemote);
}

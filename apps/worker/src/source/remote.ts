import { existsSync } from "node:fs";
import { join } from "node:path";
import { createRedactor } from "@remit/core";
import type { EgressProxy } from "@remit/egress";
import type { GitLogin } from "@remit/services/publishing";
import { refNotFound, unavailable } from "./error.ts";
import { type GitResult, gitSaid, mustRunGit, runGit, type Scratch, TOLERATED_FAULTS } from "./git.ts";
import { commitOf, commitStartingWith, couldBeId, isFullId } from "./refs.ts";

export interface Remote {
  url: URL;
  proxy: EgressProxy;
  login?: GitLogin | undefined;
}

/** The remote names its objects with another hash than the scratch repository does. */
export class FormatMismatch extends Error {}

const FETCHED = "refs/fetched";

// Git's "infinite" depth. Asking for a depth rules out the dumb protocol, whose objects git does not fsck, and makes
// git ask the remote even for a commit that the cache has.
const FLAGS = ["--quiet", "--depth=2147483647", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];

const NOT_THERE = /couldn't find remote ref|not our ref|unadvertised object|no such remote ref|want \w+ not valid/;

const REFUSED = /could not read Username|Authentication failed|returned error: 40[13]/;

const PASSING =
  /(?:returned error:|HTTP) (?:5\d\d|429)|RPC failed; curl|too slow|early EOF|Empty reply|Connection reset|transfer closed|non-properly terminated|unexpected eof/i;

const CAUSES: [RegExp, string][] = [
  [/returned error: 30\d/, "Its server answered with a redirect. Use the address it leads to."],
  [/repository '.*' not found/, "Its server has no repository at that address. Check the URL."],
  [/dumb http|is this a git repository/, "That address does not speak git's smart HTTP protocol. Check the URL."],
  [/fsck error/, "It holds a malformed or unsafe object."],
  [/Operation too slow/, "Its server stopped sending. Try again later."],
];

function configFor({ url, proxy, login }: Remote): Record<string, string> {
  return {
    [`protocol.${url.protocol.slice(0, -1)}.allow`]: "always",
    "http.proxy": proxy.url,
    "http.proxyAuthMethod": "basic",
    "http.followRedirects": "false",
    ...(proxy.caFile && { "http.sslCAInfo": proxy.caFile }),
    ...(login && { "http.extraHeader": `Authorization: ${login.authorization}` }),
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
    "fetch.fsckObjects": "true",
    // The cache shares packs, not loose objects.
    "fetch.unpackLimit": "1",
    ...Object.fromEntries(TOLERATED_FAULTS.map((fault) => [`fetch.fsck.${fault}`, "ignore"])),
  };
}

/** Runs a git command that reaches the remote. Throws EgressError if the boundary stopped it. */
export async function runRemote(scratch: Scratch, remote: Remote, args: string[]): Promise<GitResult> {
  const { ok, stdout, stderr } = await runGit(scratch, args, { config: configFor(remote) });
  const refusal = remote.proxy.refusal();
  if (refusal) throw refusal;
  if (!remote.login) return { ok, stdout, stderr };
  // Git repeats what the server says, and a server can quote the request.
  const { text } = createRedactor([remote.login.token, remote.login.authorization.replace(/^\w+ /, "")]);
  return { ok, stdout: text(stdout), stderr: text(stderr) };
}

export function mayPass({ stderr }: GitResult): boolean {
  return PASSING.test(stderr);
}

function failure(result: GitResult, { login }: Remote): Error {
  const refused = login
    ? "Its server refused the connection's credential, or it does not exist. Test the connection."
    : "It is private, or does not exist. A private one needs a git or github connection.";
  const cause = REFUSED.test(result.stderr) ? refused : CAUSES.find(([pattern]) => pattern.test(result.stderr))?.[1];
  return unavailable(cause ? `${cause} ${gitSaid(result)}` : gitSaid(result), mayPass(result));
}

/** False when the remote has no such ref. */
export async function fetchRefs(scratch: Scratch, remote: Remote, refspecs: string[]): Promise<boolean> {
  const result = await runRemote(scratch, remote, ["fetch", ...FLAGS, "--", remote.url.href, ...refspecs]);
  if (existsSync(join(scratch.gitDir, "shallow"))) {
    throw unavailable("It is a shallow clone, which lacks part of its history. Use the address of a full one.");
  }
  if (result.ok) return true;
  if (/mismatched algorithms/.test(result.stderr)) throw new FormatMismatch(gitSaid(result));
  if (NOT_THERE.test(result.stderr)) return false;
  throw failure(result, remote);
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

/** The branch that a ref names or, for any other ref, the remote's default. */
export async function branchFor(scratch: Scratch, remote: Remote, ref: string | null): Promise<string | undefined> {
  const name = (ref ?? "HEAD").replace(/^(refs\/)?heads\//, "");
  const [asBranch, asTag] = [`refs/heads/${name}`, `refs/tags/${ref}`];
  const result = await runRemote(scratch, remote, [
    "ls-remote",
    "--symref",
    "--",
    remote.url.href,
    "HEAD",
    asBranch,
    asTag,
  ]);
  if (!result.ok) throw failure(result, remote);
  const names = result.stdout.split("\n").map((line) => line.split("\t")[1]);
  // Git takes a tag before a branch of the same name.
  if (ref !== null && names.includes(asBranch) && !names.includes(asTag) && !isFullId(ref)) return name;
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(result.stdout)?.[1];
}

/** The commit that the remote's default branch is at. */
export async function defaultTip(scratch: Scratch, remote: Remote): Promise<string | undefined> {
  const result = await runRemote(scratch, remote, ["ls-remote", "--", remote.url.href, "HEAD"]);
  if (!result.ok) throw failure(result, remote);
  return /^(\w+)\tHEAD$/m.exec(result.stdout)?.[1];
}

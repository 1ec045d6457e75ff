import { HostError } from "@remit/services/publishing";
import { gitSaid, mustRunGit, type Scratch } from "../source/git.ts";
import { fetchRefs, mayPass, type Remote, runRemote } from "../source/remote.ts";

const EARLIER = "refs/earlier";

const CAUSES: [RegExp, string][] = [
  [
    /without `workflows?` (?:permission|scope)/,
    "It changes a workflow, which this connection may not do. Apply the diff by hand.",
  ],
  [
    /could not read Username|Authentication failed|(?:returned error:|HTTP) 40[13]/,
    "The connection's credential may not push there.",
  ],
  [/returned error: 30\d/, "Its server answered with a redirect. Use the address it leads to."],
];

/** Its tree and its parents. An earlier request may have had another title. */
function workOf(scratch: Scratch, commit: string): Promise<string> {
  return mustRunGit(scratch, ["rev-parse", `${commit}^{tree}`, `${commit}^@`]);
}

/** The commit of the remote's branch if it is this same work, or null if there is no such branch. */
async function pushedEarlier(scratch: Scratch, remote: Remote, branch: string, commit: string): Promise<string | null> {
  if (!(await fetchRefs(scratch, remote, [`+refs/heads/${branch}:${EARLIER}`]))) return null;
  if ((await workOf(scratch, EARLIER)) === (await workOf(scratch, commit)))
    return mustRunGit(scratch, ["rev-parse", EARLIER]);
  throw new HostError(
    `The branch ${branch} exists and holds other work. Remit never overwrites a branch, so delete or rename it.`,
  );
}

/** Puts the commit on a new branch, and gives the commit that the branch then has. It changes no branch that exists. */
export async function pushBranch(scratch: Scratch, remote: Remote, branch: string, commit: string): Promise<string> {
  const earlier = await pushedEarlier(scratch, remote, branch, commit);
  if (earlier) return earlier;
  const result = await runRemote(scratch, remote, [
    "push",
    "--quiet",
    "--",
    remote.url.href,
    `${commit}:refs/heads/${branch}`,
  ]);
  // A push whose answer was lost has still happened, and curl may have sent it again to be told that the branch exists.
  const pushed = result.ok ? commit : await pushedEarlier(scratch, remote, branch, commit);
  if (pushed) return pushed;
  const cause = CAUSES.find(([pattern]) => pattern.test(result.stderr))?.[1];
  throw new HostError(
    ["The branch could not be pushed.", cause, gitSaid(result)].filter(Boolean).join(" "),
    null,
    mayPass(result),
  );
}

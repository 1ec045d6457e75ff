import type { PublishInput, PullRequest } from "@remit/contracts";
import { z } from "zod";
import { githubName } from "../repositories/address.ts";
import { HostError } from "../repositories/error.ts";
import type { GitHub } from "../repositories/github.ts";

const Pull = z.object({
  number: z.int().positive(),
  head: z.object({ ref: z.string(), sha: z.string() }),
});

export interface Found extends PullRequest {
  /** The commit at its head. */
  commit: string;
}

function nameIn({ url }: PublishInput): { owner: string; repo: string } {
  const name = githubName(url);
  if (name) return name;
  throw new HostError(`${url} is not the address of a repository at GitHub.`);
}

/** The address is made here, because people will follow it. */
function describe(input: PublishInput, { number, head }: z.infer<typeof Pull>): Found {
  const { owner, repo } = nameIn(input);
  return { number, url: new URL(`/${owner}/${repo}/pull/${number}`, input.url).href, commit: head.sha };
}

/** One from the run's branch, even if it has been closed or merged, or proposes it for another base. */
export async function findPullRequest(api: GitHub, input: PublishInput): Promise<Found | null> {
  const name = nameIn(input);
  const query = { ...name, head: `${name.owner}:${input.branch}`, state: "all" };
  // GitHub ignores a filter that it cannot resolve, and lists every pull request.
  const pull = (await api("GET /repos/{owner}/{repo}/pulls", query, z.array(Pull))).find(
    ({ head }) => head.ref === input.branch,
  );
  return pull ? describe(input, pull) : null;
}

export async function openPullRequest(api: GitHub, input: PublishInput): Promise<Found> {
  const { title, body, branch: head, base } = input;
  try {
    return describe(
      input,
      await api("POST /repos/{owner}/{repo}/pulls", { ...nameIn(input), title, body, head, base }, Pull),
    );
  } catch (error) {
    // GitHub refuses a second one, so a request that crossed with this has made it.
    const crossed = error instanceof HostError && error.status === 422 && (await findPullRequest(api, input));
    if (crossed) return crossed;
    throw error;
  }
}

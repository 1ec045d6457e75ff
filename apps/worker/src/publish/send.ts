import { rm } from "node:fs/promises";
import type { PullRequest } from "@remit/contracts";
import type { Egress } from "@remit/egress";
import {
  type Delivery,
  findPullRequest,
  github,
  HostError,
  keyToPublish,
  openPullRequest,
  recordPush,
  withLogin,
} from "@remit/services/publishing";
import { createEntry } from "../source/cache.ts";
import { SourceError } from "../source/error.ts";
import type { FetchedSource } from "../source/fetch.ts";
import type { Scratch } from "../source/git.ts";
import { cacheOf } from "../source/of-run.ts";
import { fetchWithKey } from "../source/signed-in.ts";
import { makeCommit } from "./commit.ts";
import { pushBranch } from "./push.ts";

/** Of a branch that an earlier try may have pushed, and of the remote's list of refs. */
const MAX_READ_BYTES = 256 * 1024 ** 2;

async function fetchBase(delivery: Delivery, egress: Egress, signal: AbortSignal): Promise<FetchedSource> {
  const { platform, spec, input } = delivery;
  const request = { cacheDir: cacheOf(platform, spec), ref: `refs/heads/${input.base}`, egress, signal };
  return fetchWithKey(input.url, await keyToPublish(delivery), request).catch((error: unknown) => {
    const missing = error instanceof SourceError && error.code === "ref_not_found";
    throw missing
      ? new HostError(`The repository has no branch ${input.base}. Publish it for one that exists.`)
      : error;
  });
}

async function handOver(
  delivery: Delivery,
  egress: Egress,
  scratch: Scratch,
  made: string,
): Promise<PullRequest | null> {
  const { input } = delivery;
  const line = { egress, signal: scratch.signal };
  const key = await keyToPublish(delivery);
  return withLogin(line, key, input.url, "publish", async (login) => {
    const api = input.pull_request ? github(line, key.base_url, login.token) : null;
    const earlier = api && (await findPullRequest(api, input));
    // Its branch may have been merged and deleted since, and must not come back.
    const commit =
      earlier?.commit === made
        ? made
        : await egress.withProxy(
            input.url,
            (proxy) => pushBranch(scratch, { url: new URL(input.url), proxy, login }, input.branch, made),
            { maxBytes: MAX_READ_BYTES },
          );
    await recordPush(delivery, commit);
    if (!api) return null;
    await keyToPublish(delivery);
    const { number, url } = earlier?.commit === commit ? earlier : await openPullRequest(api, input);
    return { number, url };
  });
}

/** Pushes the branch and opens the pull request. Each step first looks for what an earlier try did. */
export async function send(delivery: Delivery, egress: Egress, signal: AbortSignal): Promise<PullRequest | null> {
  const base = await fetchBase(delivery, egress, signal);
  const scratch = { gitDir: await createEntry(cacheOf(delivery.platform, delivery.spec)), signal };
  try {
    return await handOver(delivery, egress, scratch, await makeCommit(scratch, base, delivery));
  } finally {
    await rm(scratch.gitDir, { recursive: true, force: true, maxRetries: 3 });
  }
}

import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { type Delivery, HostError } from "@remit/services/publishing";
import type { FetchedSource } from "../source/fetch.ts";
import { gitSaid, initRepository, mustRunGit, runGit, type Scratch } from "../source/git.ts";

async function checkedDiff({ platform, tenant, input }: Delivery): Promise<Buffer> {
  const diff = await buffer(await platform.blobs.read(tenant, input.diff_sha256));
  if (createHash("sha256").update(diff).digest("hex") === input.diff_sha256) return diff;
  throw new HostError("The stored diff is not the one that the gate judged, so it was not published.");
}

function identity({ page, date }: Delivery): Record<string, string> {
  const values = {
    NAME: "Remit",
    EMAIL: `remit@${new URL(page).hostname}`,
    DATE: `@${Math.floor(+date / 1000)} +0000`,
  };
  return Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(values).map(([name, value]) => [`GIT_${role}_${name}`, value]),
    ),
  );
}

/**
 * Makes the run's one commit in an empty repository, which borrows the base branch's objects. No file is checked out,
 * so nothing in the diff can act on this host.
 */
export async function makeCommit(scratch: Scratch, base: FetchedSource, delivery: Delivery): Promise<string> {
  const { commit: parent, title, diff_sha256, base: name } = delivery.input;
  await initRepository(scratch, parent.length === 64 ? "sha256" : "sha1");
  await mkdir(join(scratch.gitDir, "objects", "info"), { recursive: true });
  await writeFile(join(scratch.gitDir, "objects", "info", "alternates"), `${join(base.gitDir, "objects")}\n`);
  // Otherwise the branch would bring commits that nobody was shown, such as a stranger's from a fork.
  if (!(await runGit(scratch, ["merge-base", "--is-ancestor", parent, base.commit])).ok) {
    const fault = `The run started from ${parent.slice(0, 12)}, which is not on the branch ${name}.`;
    throw new HostError(`${fault} Publish it for a branch that has that commit.`);
  }

  await mustRunGit(scratch, ["read-tree", parent]);
  const input = Readable.from([await checkedDiff(delivery)]);
  const applied = await runGit(scratch, ["apply", "--cached", "--whitespace=nowarn"], { input });
  if (!applied.ok)
    throw new HostError(`The diff does not apply to the commit that the run started from. ${gitSaid(applied)}`);
  const tree = await mustRunGit(scratch, ["write-tree"]);
  const message = `${title}\n\nRemit-Run: ${delivery.page}\nRemit-Diff-SHA256: ${diff_sha256}\n`;
  return mustRunGit(scratch, ["commit-tree", "-p", parent, tree], {
    input: Readable.from([message]),
    env: identity(delivery),
  });
}

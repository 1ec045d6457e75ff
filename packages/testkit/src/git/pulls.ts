import type { Files, HostedRepository, Pull } from "./repository.ts";

export function showRepository({ id, name, url }: HostedRepository): object {
  return { id, full_name: name, name: name.split("/")[1], clone_url: url, html_url: url.replace(/\.git$/, "") };
}

export function showPull(repository: HostedRepository, { fork, updatedAt = new Date(0), ...pull }: Pull): object {
  const heads = repository.branches();
  const own = showRepository(repository);
  const sha = (pull.state === "open" && !fork && heads[pull.head.ref]) || pull.head.sha;
  const repo = fork ? { present: { id: 1, full_name: "stranger/fork", fork: true }, deleted: null }[fork] : own;
  return {
    ...pull,
    draft: false,
    head: { ...pull.head, sha, repo },
    base: { ...pull.base, sha: heads[pull.base.ref], repo: own },
    updated_at: updatedAt.toISOString().replace(/\.\d+/, ""),
    html_url: repository.url.replace(/\.git$/, `/pull/${pull.number}`),
  };
}

/** Adds a commit to a pull request, a minute after its last change. That of a fork is on no branch of the repository. */
export function pushToPull(repository: HostedRepository, pull: Pull, files: Files): string {
  const [branch, kept] = [`refs/heads/${pull.head.ref}`, `refs/pull/${pull.number}/head`];
  if (pull.head.sha) repository.git("update-ref", branch, pull.head.sha);
  pull.head.sha = repository.commit(files, pull.head.ref);
  pull.updatedAt = new Date(Number(pull.updatedAt ?? new Date()) + 60_000);
  repository.git("update-ref", kept, pull.head.sha);
  if (pull.fork) repository.git("update-ref", "-d", branch);
  return pull.head.sha;
}

export function openPull(repository: HostedRepository, files: Files, changes: Partial<Pull> = {}): Pull {
  const number = repository.pulls.length + 1;
  const ends = { head: { ref: `change-${number}`, sha: "" }, base: { ref: "main" } };
  const pull: Pull = { number, title: "A change", body: null, state: "open", ...ends, ...changes };
  repository.pulls.push(pull);
  pushToPull(repository, pull, files);
  return pull;
}

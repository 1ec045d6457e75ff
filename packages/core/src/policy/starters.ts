const ITEM_INDENT = " ".repeat(8);

function listed(variables: string, programs: string): string {
  const assignments = variables.replaceAll(/\w+/g, "$&=*");
  return programs
    .split(" ")
    .map((program) => `${ITEM_INDENT}- ${assignments} ${program}`)
    .join("\n");
}

function inFolders(folders: string, programs: string): string {
  return programs
    .split(" ")
    .map((program) =>
      folders
        .split(" ")
        .map((folder) => `${folder}/${program}`)
        .join(", "),
    )
    .join(`,\n${ITEM_INDENT}`);
}

const SECRETS = `  - deny:
      read: &secrets
        - "**/.env"
        - "**/.env.{local,development,dev,test,staging,production,prod}"
        - "**/.env.*.local"
        - "**/{.netrc,.git-credentials,.pypirc,id_rsa,id_ecdsa,id_ed25519}"
        - "**/{.ssh,.aws,.gnupg}/**"
        - "**/*.{pem,p12,pfx}"
      write: *secrets
    reason: files that hold secrets
  - deny: { write: ["**/.git/**"] }
    reason: git's own files change only through git`;

const PLANNING = `  # Each call of a sub-agent passes this same policy.
  - allow:
      tool: [Agent, Task, TodoWrite, "Task{Create,Get,List,Update,Output,Stop}", update_plan, write_stdin,
        list_agent_models, "multi_agent_v1.*"]
  # Only an agent that asks for notes has these.
  - allow: { tool: [notes_search, notes_write] }`;

const SEARCH = `  - allow: { shell: [rg] }
  - deny: { shell: [rg --pre, rg --hostname-bin] }
    reason: starts another program
  # A script for sed can write files and start programs.
  - deny: { shell: [sed] }
    reason: read lines with head, tail or nl instead`;

const READ_ONLY = `kind: Policy
name: read-only
description: Reads the repository and changes nothing. For reviews and questions.
default: deny
budget: { cost_usd: 2, tool_calls: 200, wall_clock: 20m }
rules:
  - allow: { read: ["/workspace/**", "/tmp/skills/**"] }
${SECRETS}
  # Only commands that cannot write a file or start another program, or not without an option that is denied.
  - allow:
      shell: [cd, pwd, ls, cat, head, tail, wc, grep, cut, tr, nl, diff, stat, du, echo, "true", basename, dirname]
  - allow: { shell: [git status, git log, git diff, git show, git blame, git ls-files, git rev-parse] }
${SEARCH}
  - deny: { shell: [git log --output, git diff --output, git show --output, git blame --output] }
    reason: --output writes a file
${PLANNING}
tests:
  - { tool: Read, input: { file_path: /workspace/README.md }, expect: allow }
  - { tool: Bash, input: { command: "git log --oneline | head -5" }, expect: allow }
  - { tool: Bash, input: { command: "git diff --output=notes.txt" }, expect: deny }
  - { tool: Bash, input: { command: "echo x > notes.txt" }, expect: deny }
  - { tool: Write, input: { file_path: /workspace/notes.txt, content: x }, expect: deny }
  - { tool: Read, input: { file_path: /workspace/.env }, expect: deny }
`;

const STANDARD = `kind: Policy
name: standard
description: Edits, builds and tests freely. Asks before pushing, deleting a tree, or running anything unlisted.
default: ask
budget: { cost_usd: 5, tool_calls: 500, wall_clock: 1h }
approvals: { expires_in: 1h }
autonomous_fallback: deny # what ask becomes when nobody is watching
rules:
  - allow: { read: ["/workspace/**", "/output/**", "/tmp/**"], write: ["/workspace/**", "/output/**", "/tmp/**"] }
${SECRETS}
${PLANNING}
  # Looking around, and ordinary file work.
  - allow:
      shell: [cd, pushd, popd, pwd, ls, tree, cat, head, tail, wc, grep, egrep, rg, find, diff, cmp, file, stat, du,
        sort, uniq, cut, tr, nl, sed, awk, jq, tee, echo, printf, read, test, "[", "true", "false", ":", exit, set,
        sleep, seq, date, which, type, uname, nproc, whoami, basename, dirname, realpath, readlink, mkdir, mktemp,
        touch, cp, mv, rm, rmdir, chmod, patch, apply_patch, od, xxd, comm, paste, md5sum, sha256sum, export]
  # What these run is judged by itself.
  - allow: { shell: [env, timeout, time, nice, xargs, command, sh -c, bash -c, bash -lc] }
  - allow:
      shell: [git status, git diff, git log, git show, git blame, git grep, git ls-files, git rev-parse, git branch,
        git add, git commit, git checkout, git switch, git restore, git stash, git mv, git rm, git apply,
        git remote -v, git --no-pager status,
        git --no-pager diff, git --no-pager log, git --no-pager show, "git -C * status",
        "git -C * diff", "git -C * log"]
  # Building and testing. These run the repository's own code, which only the sandbox bounds.
  # A variable before a command is allowed only where the pattern lists it.
  - allow:
      shell:
${listed("CI NODE_ENV NODE_OPTIONS NO_COLOR FORCE_COLOR DEBUG", "node npm npx pnpm yarn timeout")}
  - allow:
      shell: [bun, make, perl, tsc, tsx, ts-node, eslint, prettier, vitest, jest, mocha,
        ${inFolders("node_modules/.bin ./node_modules/.bin", "tsc eslint prettier vitest jest mocha")}]
  - allow:
      shell:
${listed("CI PYTHONPATH PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED", "python python3 pytest uv timeout")}
  - allow:
      shell: [pip, pip3, poetry, tox, ruff, flake8, pylint, mypy, black, isort, coverage,
        python3.9, python3.10, python3.11, python3.12, python3.13, python3.14,
        source .venv/bin/activate, . .venv/bin/activate, source venv/bin/activate, . venv/bin/activate,
        ${inFolders(".venv/bin ./.venv/bin venv/bin ./venv/bin", "python python3 pytest pip")}]
  - allow:
      shell:
${listed("CGO_ENABLED GOOS GOARCH GOFLAGS GOCACHE GO111MODULE", "go timeout")}
${listed("RUST_BACKTRACE RUST_LOG CARGO_TARGET_DIR", "cargo timeout")}
  - allow: { shell: [gofmt, goimports, golangci-lint, rustc, rustfmt, rustup show] }
  - ask:
      shell: [git push, npm publish, pnpm publish, yarn publish, bun publish, cargo publish, uv publish, poetry publish]
      publish: ["*"]
    reason: sends work out of the sandbox
  - ask: { shell: [rm -r, git clean, git reset --hard, find -delete] }
    reason: deletes work that may not be recoverable
  # This opens no host that another rule does not name.
  - ask: { tool: ["mcp__*"], host: ["*"], publish: ["*"] }
    when: tainted && !read_only
    reason: the run has read text that an outsider could have written
tests:
  - { tool: Bash, input: { command: "CI=true npm test 2>&1 | tail -40" }, expect: allow }
  - { tool: Bash, input: { command: "cd api && python3 -m pytest -x" }, expect: allow }
  - { tool: Bash, input: { command: "go test ./... && cargo test" }, expect: allow }
  - { tool: Edit, input: { file_path: /workspace/src/sum.js }, expect: allow }
  - { tool: Bash, input: { command: "cd api && git push" }, expect: ask }
  - { tool: Bash, input: { command: "rm -fr build" }, expect: ask }
  - { tool: Bash, input: { command: "curl https://example.com" }, expect: ask }
  - { tool: Bash, input: { command: "cat .env" }, expect: deny }
  - { tool: mcp__billing__refund, input: {}, tainted: true, expect: ask }
  - { tool: Write, input: { file_path: /workspace/.git/hooks/pre-commit }, expect: deny }
`;

const STRICT = `kind: Policy
name: strict
description: Allows only what it lists. A person approves every edit and every test run.
default: deny
budget: { cost_usd: 2, tool_calls: 100, wall_clock: 30m }
approvals: { expires_in: 1h }
autonomous_fallback: deny
rules:
  - allow: { read: ["/workspace/**", "/output/**", "/tmp/skills/**"] }
  - ask: { write: ["/workspace/**", "/output/**"] }
    reason: every edit is reviewed
${SECRETS}
${PLANNING}
  - allow: { shell: [cd, pwd, ls, cat, head, tail, wc, grep, echo, nl, git status, git ls-files] }
${SEARCH}
  # Each file of its patch is a write.
  - allow: { shell: [apply_patch] }
  - ask: { shell: [git diff, git log, git show, git add, git commit] }
    reason: can change files
  - ask: { shell: [npm test, pnpm test, yarn test, pytest, go test, cargo test] }
    reason: runs the repository's own code
tests:
  - { tool: Bash, input: { command: "git status && ls" }, expect: allow }
  - { tool: Edit, input: { file_path: /workspace/src/sum.js }, expect: ask }
  - { tool: Bash, input: { command: "npm test" }, expect: ask }
  - { tool: Bash, input: { command: "node build.js" }, expect: deny }
  - { tool: Bash, input: { command: "git push" }, expect: deny }
  - { tool: Bash, input: { command: "$TOOL --version" }, expect: deny }
`;

export const STARTER_POLICIES: Record<"read-only" | "standard" | "strict", string> = {
  "read-only": READ_ONLY,
  standard: STANDARD,
  strict: STRICT,
};

import { INSIDE } from "../layout.ts";
import { NEW_REPOSITORY } from "./checkout.ts";
import { LEFT_BY_SETUP } from "./history.ts";

export const DIFF_MS = 2 * 60_000;
export const MAX_DIFF_BYTES = 32 * 1024 * 1024;
/** Their names must fit in the tail of standard error that a sandbox keeps. */
const NAMES_SHOWN = 10;

// A diff has only a submodule's commit, and git does not look into its folder.
// What a setup left there is not the agent's work.
const CHANGED_SUBMODULES = `
  written_in() {
    since=
    [ ! -f ${INSIDE.history}/${LEFT_BY_SETUP} ] || since='-cnewer ${INSIDE.history}/${LEFT_BY_SETUP}'
    [ -n "$(find "./$1/" ! -type d $since -print -quit 2> /dev/null)" ]
  }
  changed_in() (
    export GIT_DIR=/tmp/submodule
    rm -rf "$GIT_DIR"
    cd "$GIT_WORK_TREE/$3"
    export GIT_WORK_TREE="$PWD"
    ${NEW_REPOSITORY}
    ln -s "$2/history.pack" "$2/history.idx" "$GIT_DIR/objects/pack/"
    git read-tree "$1"
    git ls-files --deleted
    ! written_in . || git ls-files --others --modified --exclude-standard
  )
  : > /tmp/filled
  for module in ${INSIDE.history}/submodule-*; do
    [ -f "$module/used" ] || continue
    path=$(cat "$module/path")
    printf '%s\\n' "$path" >> /tmp/filled
    [ -d "./$path" ] && [ ! -L "./$path" ] || continue
    changes=$(changed_in "$(cat "$module/commit")" "$module" "$path")
    [ -z "$changes" ] || printf 'the changes in the submodule %s\\n' "$path" >> /tmp/left
  done
  git -c core.quotePath=false ls-files --stage | sed -n 's/^160000 [^\\t]*\\t//p' | grep -avxFf /tmp/filled |
    while IFS= read -r path; do
      ! written_in "$path" || printf 'the files in the submodule %s\\n' "$path" >> /tmp/left
    done`;

const DIFF = `
  export GIT_DIR=/tmp/git GIT_WORK_TREE=${INSIDE.workspace}
  chmod u+rwx ${INSIDE.workspace}
  cd ${INSIDE.workspace}

  # Git skips what it cannot read, waits for ever on a FIFO, and obeys a nested repository's configuration.
  find . -type d ! -perm -700 -execdir chmod u+rwx {} ';' -o -type f ! -perm -400 -execdir chmod u+r {} +
  find . -type p -delete -o -type s -delete
  find . -mindepth 2 -name .git -prune -execdir rm -rf {} +

  ${NEW_REPOSITORY}
  ln -s ${INSIDE.history}/history.pack ${INSIDE.history}/history.idx "$GIT_DIR/objects/pack/"
  [ ! -f ${INSIDE.history}/${LEFT_BY_SETUP} ] || cp ${INSIDE.history}/${LEFT_BY_SETUP} "$GIT_DIR/info/exclude"
  git read-tree "$1"
  git update-index -q --refresh > /dev/null

  # Git gives up on a file whose path is too long for the system. Other paths that it refuses make it exit with 1.
  LC_ALL=C find . -path ./.git -prune -o -path "$(printf %04090d 0 | tr 0 '?')*" -prune \\
    -printf ':(exclude,literal)%P\\0' > /tmp/long
  status=0
  git -c core.protectHFS=true add --all --ignore-errors --pathspec-from-file=/tmp/long --pathspec-file-nul \\
    2> /tmp/warnings || status=$?

  # Git checks a path only when it is new to the index, so a tracked .gitmodules could become a link.
  retyped=$(git diff-index --cached --name-only --diff-filter=T "$1")
  if [ -n "$retyped" ]; then
    git ls-files -z --stage > /tmp/entries
    rm "$GIT_DIR/index"
    git update-index -z --index-info < /tmp/entries 2>> /tmp/warnings
  fi

  # A diff must not look complete when it is not, and git only warns about a folder that it had to skip.
  : > /tmp/left
  if [ $status = 1 ] || [ -s /tmp/long ] || [ -n "$retyped" ]; then
    git ls-files --others --modified --exclude-standard > /tmp/left 2>> /tmp/warnings
  fi
  if grep -aqE 'File name too long|could not open directory' /tmp/warnings; then
    echo 'a folder that is nested too deeply' >> /tmp/left
  fi
  if [ $status -gt 1 ] || { [ $status = 1 ] && [ ! -s /tmp/left ]; }; then
    cut -c -300 /tmp/warnings >&2
    exit 1
  fi
  ${CHANGED_SUBMODULES}

  # The agent's index serves only as a list of names: the ignored files that it added by force.
  if [ -f .git/index ] && cp .git/index /tmp/index; then
    GIT_INDEX_FILE=/tmp/index git ls-files -z --cached --ignored --exclude-standard |
      git update-index -z --add --remove --replace --stdin || true
  fi
  git -c core.quotePath=false diff-index --cached --patch --binary --full-index --find-renames \\
    --no-ext-diff --no-textconv "$1"
  printf '\\nleft out %s\\n' "$(wc -l < /tmp/left)" >&2
  head -n ${NAMES_SHOWN} /tmp/left | sed -E 's/^(.{120}).+/\\1.../; s/^/ /' >&2`;

/** Prints the workspace's diff, using a new git folder instead of the agent's. Runs in a sandbox. */
export function diffCommand(commit: string): string[] {
  return ["/bin/sh", "-ec", DIFF, "sh", commit];
}

/** What a finished diff lacks, from the end of its command's standard error. Null when it lacks nothing. */
export function leftOutOfDiff(stderr: string): string | null {
  const report = /(?:^|\n)left out (\d+)((?:\n .*)*)$/.exec(stderr);
  if (!report) return "The diff may be incomplete: git did not say whether it left anything out.";
  const count = Number(report[1]);
  if (count === 0) return null;
  const names = (report[2] ?? "").split("\n ").slice(1);
  const more = count > names.length ? ` and ${count - names.length} more` : "";
  return `The diff is incomplete. It leaves out what git cannot hold: ${names.join(", ")}${more}.`;
}

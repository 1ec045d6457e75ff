import { INSIDE } from "../layout.ts";
import { NEW_REPOSITORY } from "./checkout.ts";
import { LEFT_BY_SETUP, START_PATCH } from "./history.ts";

// Scripts for what a setup leaves behind. Each runs in a sandbox with no network, once setup's processes have gone.

export const TIDY_MS = 10 * 60_000;
/** Setup's home is kept away from these scripts' own, where git would read its settings. */
export const SETUP_HOME = "/run/home";
export const ARCHIVE = "/run/archive";
const NAMES_SHOWN = 20;

const OWN_INDEX = `
  export GIT_DIR=/tmp/git GIT_WORK_TREE=${INSIDE.workspace} LC_ALL=C
  chmod u+rwx ${INSIDE.workspace}
  cd ${INSIDE.workspace}
  ${NEW_REPOSITORY}
  ln -s ${INSIDE.history}/history.pack ${INSIDE.history}/history.idx "$GIT_DIR/objects/pack/"
  git read-tree "$1"`;

const TIDY = `${OWN_INDEX}
  git update-index -q --ignore-submodules --refresh > /dev/null || true
  git diff-files -z --name-only --ignore-submodules > /tmp/changed
  git checkout-index --force -z --stdin < /tmp/changed

  git ls-files -z --others --directory --no-empty-directory --exclude-standard > /tmp/left
  sed -z 's/[][*?\\\\ ]/\\\\&/g; s/[\\n\\r]/?/g; s,^,/,' /tmp/left | tr '\\0' '\\n' > ${INSIDE.history}/${LEFT_BY_SETUP}
  # The agent's own git is told too, or its \`git add --all\` would bring them back.
  cp --remove-destination ${INSIDE.history}/${LEFT_BY_SETUP} .git/info/exclude

  head -z -n ${NAMES_SHOWN} /tmp/left
  printf '\\0'
  head -z -n ${NAMES_SHOWN} /tmp/changed`;

const PACK = `${OWN_INDEX}
  {
    git ls-files -z --others --directory
    git ls-files -z --stage | sed -zn 's/^160000 [^\\t]*\\t//p'
    [ ! -d .git/modules ] || printf '.git/modules\\0'
  } | sed -z 's,^,${INSIDE.workspace.slice(1)}/,' > /tmp/members
  printf '${SETUP_HOME.slice(1)}\\0' >> /tmp/members
  ulimit -f "$2"
  tar --create --file ${ARCHIVE}/setup.tar --directory / --null --files-from /tmp/members`;

const UNPACK = 'tar --extract --no-same-owner --file "$1" --directory /';

const EMPTY = `${OWN_INDEX}
  chmod -R u+rwX . ${SETUP_HOME}
  git clean -ffdxq
  find ${SETUP_HOME} -mindepth 1 -delete`;

// Through the index, so that a file which the earlier agent added takes the place of one that setup left.
const PATCH = `
  cd ${INSIDE.workspace}
  git read-tree "$1"
  git apply --cached --whitespace=nowarn ${INSIDE.history}/${START_PATCH}
  tree=$(git write-tree)
  git read-tree "$1"
  git update-index -q --refresh > /dev/null || true
  git read-tree --reset -u "$tree"`;

function script(text: string, ...args: string[]): string[] {
  return ["/bin/sh", "-ec", text, "sh", ...args];
}

/** Puts tracked files back as the commit has them, and marks the rest as no part of the diff. */
export const tidyCommand = (commit: string): string[] => script(TIDY, commit);

/** Packs the home folder and whatever the commit does not hold. The shell counts a file's size in blocks. */
export const packCommand = (commit: string, maxBytes: number): string[] =>
  script(PACK, commit, String(Math.floor(maxBytes / 512)));

export const unpackCommand = (file: string): string[] => script(UNPACK, file);

/** Takes away what a broken archive left. */
export const emptyCommand = (commit: string): string[] => script(EMPTY, commit);

export const patchCommand = (commit: string): string[] => script(PATCH, commit);

export function parseTidied(stdout: Buffer): { leftOut: string[]; restored: string[] } {
  const names = stdout.toString().split("\0");
  const gap = names.indexOf("");
  return { leftOut: names.slice(0, gap), restored: names.slice(gap).filter(Boolean) };
}

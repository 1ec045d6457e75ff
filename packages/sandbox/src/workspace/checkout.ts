import { ENTRY_BYTES, INSIDE } from "../layout.ts";
import { START_PATCH } from "./history.ts";

// Attributes can rewrite content or hide it from a diff. With these, a file holds exactly the bytes of its blob.
const RAW_ATTRIBUTES = "* -text -ident -filter -working-tree-encoding !eol !diff";

export const NEW_REPOSITORY = `
  [ \${#1} = 64 ] && format=sha256 || format=sha1
  git init --quiet --template= --initial-branch=main --object-format=$format
  mkdir "$GIT_DIR/info"
  echo '${RAW_ATTRIBUTES}' > "$GIT_DIR/info/attributes"`;

/** The checkout's exit code when it would not fit. */
export const NO_ROOM = 75;

// A small history can stand for any amount of files, so they are added up before one is written, as the meter counts them.
const CHECKOUT = `
  room=$2
  check_out() {
    export GIT_DIR="$PWD/.git"
    ${NEW_REPOSITORY}
    git index-pack -o "$2/history.idx" "$2/history.pack" > /tmp/name
    room=$((room - $(wc -c < "$2/history.pack")))
    [ $room -gt 0 ] || exit ${NO_ROOM}
    for kind in pack idx; do
      cp "$2/history.$kind" "$GIT_DIR/objects/pack/pack-$(cat /tmp/name).$kind"
    done
    room=$(git ls-tree -r -t -l "$1" | cut -f 1 | tr -s ' ' | cut -d ' ' -f 4 | {
      while [ $room -gt 0 ] && read -r size; do
        case $size in *[!0-9]*) size=0;; esac
        room=$((room - (size > ${ENTRY_BYTES} ? size : ${ENTRY_BYTES})))
      done
      echo $room
    })
    [ $room -gt 0 ] || exit ${NO_ROOM}
    git config user.name Agent
    git config user.email agent@example.com
    git reset --quiet --hard "$1"
  }
  cd ${INSIDE.workspace}
  check_out "$1" ${INSIDE.history}
  if [ -f ${INSIDE.history}/${START_PATCH} ]; then
    git apply --index --whitespace=nowarn ${INSIDE.history}/${START_PATCH}
  fi
  # The patch may have removed a submodule, or put something else in its place.
  for module in ${INSIDE.history}/submodule-*; do
    [ -d "$module" ] || continue
    folder="${INSIDE.workspace}/$(cat "$module/path")"
    [ -d "$folder" ] && [ "$(realpath "$folder")" = "$folder" ] && [ -z "$(ls -A "$folder")" ] || continue
    cd "$folder"
    check_out "$(cat "$module/commit")" "$module"
    echo > "$module/used"
  done`;

/** Fills the empty workspace from the history, and indexes the history. Runs in a sandbox. */
export function checkoutCommand(commit: string, diskBytes: number): string[] {
  return ["/bin/sh", "-ec", CHECKOUT, "sh", commit, String(diskBytes)];
}

import type { Finding } from "@remit/contracts";
import type { ArtifactStory, ChangedFile, Changes } from "../evidence/story.ts";
import { code, list, markup, type Markup } from "./markup.ts";
import { count, formatBytes, inAll, shortened } from "./words.ts";

const LONGEST_PATH = 300;

const CAUSES: Record<Finding["cause"], string> = {
  secret: "It adds what looks like a secret",
  denied_path: "It changes a file that the rules forbid changing",
  unreadable: "Part of it could not be inspected",
};

const HOW: Record<ChangedFile["how"], string> = {
  added: "Added",
  changed: "Changed",
  renamed: "Renamed",
  deleted: "Deleted",
};

const named = (path: string): Markup => code(shortened(path, LONGEST_PATH));

function changed({ path, how, renamedFrom, added, removed }: ChangedFile): Markup {
  const lines = inAll(
    Object.entries({ added, removed }).flatMap(([what, number]) =>
      number > 0 ? `${count(number, "line")} ${what}` : [],
    ),
  );
  return markup`${HOW[how]} ${renamedFrom && markup`${named(renamedFrom)} to `}${named(path)}${lines && ` (${lines})`}`;
}

function changes({ files, filesLeftOut }: Changes): Markup {
  const rest = filesLeftOut > 0 && `And ${count(filesLeftOut, "more file")}, in the evidence file`;
  return markup`It changed ${count(files.length + filesLeftOut, "file")} in its own copy of the repository.${list([...files.map(changed), rest])}`;
}

export function artifact({
  artifact: { kind, path = "", size, findings = [] },
  releasedBy,
  ...read
}: ArtifactStory): Markup {
  if (kind === "diff" && size === 0) return markup`It changed nothing in its copy of the repository.`;
  const name = {
    diff: "Changes to its own copy of the repository",
    log: "A technical log",
    file: markup`The file ${code(path)}`,
  };
  const standing = releasedBy ? `Quarantined, then released by ${releasedBy}.` : "Quarantined, and not released.";
  return markup`${read.changes ? changes(read.changes) : markup`${name[kind]} (${formatBytes(size)}).`}${
    findings.length > 0 &&
    markup` <strong>${standing}</strong>${list(findings.map((one) => markup`${CAUSES[one.cause]}: ${code(one.path)}`))}`
  }`;
}

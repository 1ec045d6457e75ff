import { chmodSync, lstatSync, opendirSync, readFileSync } from "node:fs";
import type { OutputLimits, OutputReport } from "@remit/contracts";

// Runs in a sandbox of its own, once the agent's has ended. Prints the output folder's files as one JSON value.

const [root = "", given = ""] = process.argv.slice(2);
const limits = JSON.parse(given) as OutputLimits;
const report: OutputReport = { files: [], left_out: [] };
let [entries, bytes] = [0, 0];

/** Sorted, so that the same files are kept whatever order the disk has them in. */
function namesIn(folder: string): string[] {
  chmodSync(folder, 0o700);
  const names: string[] = [];
  const directory = opendirSync(folder);
  for (let entry = directory.readSync(); entry && ++entries <= limits.entries; entry = directory.readSync()) {
    names.push(entry.name);
  }
  directory.closeSync();
  return names.sort();
}

/** Gives the reason if the entry is left out. */
function take(path: string): string | undefined {
  // Bytes that are not UTF-8 have become U+FFFD.
  if (/[\p{C}\p{Zl}\p{Zp}\\\uFFFD]/u.test(path))
    return "its name has an invisible or invalid character, or a backslash";
  if (Buffer.byteLength(path) > limits.path_bytes) return `its path is longer than ${limits.path_bytes} bytes`;
  const place = `${root}/${path}`;
  const stat = lstatSync(place);
  if (stat.isDirectory()) {
    walk(`${path}/`);
    return undefined;
  }
  if (!stat.isFile()) return stat.isSymbolicLink() ? "it is a link" : "it is not a regular file";
  if (report.files.length >= limits.files) return `only ${limits.files} files are kept`;
  if (bytes + stat.size > limits.bytes) return `only ${limits.bytes / 1024 ** 2} MiB are kept in all`;
  chmodSync(place, 0o600);
  report.files.push({ path, base64: readFileSync(place, "base64") });
  bytes += stat.size;
  return undefined;
}

function walk(folder: string): void {
  for (const name of namesIn(`${root}/${folder}`)) {
    const why = take(folder + name);
    if (why) report.left_out.push({ path: folder + name, why });
  }
}

walk("");
if (entries > limits.entries) {
  report.left_out.unshift({ path: "…", why: `only ${limits.entries} entries are looked at` });
}
process.stdout.write(JSON.stringify(report));

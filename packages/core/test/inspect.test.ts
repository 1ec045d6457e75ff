import { execFileSync } from "node:child_process";
import { generateKeyPairSync, hash } from "node:crypto";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Finding } from "@remit/contracts";
import { expect, onTestFinished, test } from "vitest";
import { createRedactor, inspectDiff, inspectFile, MAX_FINDINGS, STARTER_POLICIES } from "../src/index.ts";
import { freeze, policyOf } from "./support.ts";

const KEY = `${"AK"}IA${"Q7".repeat(8)}`;
const OWN_KEY = "model".padEnd(30, "7");
const GUARDED = policyOf({ default: "allow", rules: [{ deny: { write: ["**/.env", "/workspace/ci/**"] } }] });

const under = (...policies: (typeof GUARDED)[]) => ({
  spec: { policies, tier: "trusted", autonomous: false } as const,
  redactor: createRedactor([OWN_KEY], [{ name: "acme", pattern: String.raw`ACME-\d{6}` }]),
});
const places = (findings: Finding[]) =>
  findings.map(({ cause, path, line }) => `${cause} ${path}${line ? `:${line}` : ""}`);

type Files = Record<string, string | Buffer | null>;

/** Git's own diff from one set of files to another, with the options that a sandbox gives it. Null deletes, and `executable` sets that mode. */
function diffOf(before: Files, after: Files) {
  const cwd = mkdtempSync(join(tmpdir(), "remit-inspect-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const git = (line: string) =>
    execFileSync("git", line.split(" "), {
      cwd,
      env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" },
      stdio: "pipe",
    });
  function stage(files: Files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(cwd, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else if (content === "executable") chmodSync(path, 0o755);
      else writeFileSync(path, content);
    }
    git("add --all");
  }
  git("init");
  stage(before);
  const tree = String(git("write-tree")).trim();
  stage(after);
  return git(`-c core.quotePath=false diff-index --cached --patch --binary --full-index --find-renames ${tree}`);
}

const found = async (before: Files, after: Files) => places(await inspectDiff(under(GUARDED), diffOf(before, after)));
const lines = (count: number) => Array.from({ length: count }, (_item, at) => `line ${at}\n`).join("");
const noise = (blocks: number) =>
  Buffer.concat(Array.from({ length: blocks }, (_item, at) => hash("sha512", String(at), "buffer")));

test("an ordinary diff has no findings, whatever kinds of change it holds", async () => {
  const before = { "a.js": lines(9), "old.txt": lines(30), gone: "x\n", "run.sh": "true\n", "logo.png": noise(50) };
  const after = {
    "a.js": `${lines(5)}let token = nextToken; // MAX_TOKENS=100\r\ndiff --git a/.env b/.env\u2028\rdiff --git a/.env b/.env`,
    "old.txt": null,
    "new name.txt": lines(30),
    gone: null,
    "run.sh": "executable",
    "logo.png": noise(51),
    'a b/c "d"\t名\x01.txt': "",
  };
  expect(await found(before, after)).toEqual([]);
  expect(await inspectDiff(under(GUARDED), Buffer.alloc(0))).toEqual([]);
});

test("an added secret is found with its file, line and kind, and the finding does not hold it", async () => {
  const after = { "a.js": `// top\n${lines(20)}${KEY}\n`, "b.txt": `++${OWN_KEY}\nACME-123456`, [`${KEY}.txt`]: "" };
  const findings = await inspectDiff(under(GUARDED), diffOf({ "a.js": lines(20) }, after));
  expect(findings.map(({ path, line, detail }) => [path, line, detail])).toEqual([
    ["[REDACTED:aws_key].txt", null, "Its name holds what looks like an AWS key."],
    ["a.js", 22, "It adds what looks like an AWS key."],
    ["b.txt", 1, "It adds one of the run's own credentials."],
    ["b.txt", 2, "It adds a match of the pattern acme."],
  ]);
});

test("a secret that is removed, moved within its file or merely nearby is not added, but one copied elsewhere is", async () => {
  const before = { removed: `${KEY}\n`, moved: `${KEY}\n${lines(20)}`, nearby: `${KEY}\n` };
  const after = {
    removed: "\n",
    moved: `${lines(20)}  ${KEY}\n`,
    nearby: `${KEY}\nmore\n`,
    copied: `key = ${KEY} # again\n`,
  };
  expect(await found(before, after)).toEqual(["secret copied:1"]);
});

test("a private key is found when it is new, and when only its body changes", async () => {
  const pem = () => String(generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
  expect(await found({ changed: pem() }, { changed: pem(), fresh: `\n${pem()}` })).toEqual([
    "secret changed:1",
    "secret fresh:2",
  ]);
});

test("a secret does not hide in a binary file, in a change to one, or in UTF-16", async () => {
  const after = {
    "delta.bin": Buffer.concat([noise(100), Buffer.from(` ${KEY} `)]),
    "new.bin": `\0${KEY}`,
    "wide.txt": Buffer.from(`\uFEFFkey = ${KEY}\r\n`, "utf16le"),
  };
  const diff = diffOf({ "delta.bin": noise(100) }, after);
  expect(String(diff)).toMatch(/^delta \d+$/m);
  expect(places(await inspectDiff(under(GUARDED), diff))).toEqual([
    "secret delta.bin",
    "secret new.bin",
    "secret wide.txt",
  ]);
});

test("a long file is read in pieces, and a cut between two neither hides a secret nor makes one", async () => {
  const piece = 256 * 1024;
  const content = `${"\n".padEnd(piece - 9)}${KEY}\n`;
  let pauses = 0;
  const inspection = { ...under(GUARDED), pause: async () => pauses++ };
  expect(places(await inspectFile(inspection, "a", Buffer.from(content.padEnd(4 * piece) + KEY)))).toEqual([
    "secret a:2",
    "secret a:3",
  ]);
  expect(pauses).toBeGreaterThan(4);
  const insideWord = "x".repeat(piece - 16 * 1024) + KEY.padEnd(piece);
  expect(await inspectFile(inspection, "a", Buffer.from(insideWord))).toEqual([]);
});

test("every way of changing a denied path is found, whatever its name", async () => {
  const before = { "ci/edited": "a\n", "ci/deleted": "b\n", "ci/mode": "c\n", "ci/out": lines(9), in: lines(40) };
  const after = {
    "ci/edited": "d\n",
    "ci/deleted": null,
    "ci/mode": "executable",
    "ci/out": null,
    out: lines(9),
    in: null,
    "ci/in": lines(40),
    "x b/.env": "",
    'new\nline "名"/.env': "\0",
    ".env.example": "e\n",
  };
  expect((await found(before, after)).sort()).toEqual(
    ["ci/deleted", "ci/edited", "ci/in", "ci/mode", "ci/out", 'new\nline "名"/.env', "x b/.env"].map(
      (path) => `denied_path ${path}`,
    ),
  );
});

test("a path is denied by any of the run's policies, by a default, or by a condition that cannot be evaluated", async () => {
  const diff = diffOf({}, { "src/a.js": "a\n" });
  const details = async (...policies: object[]) =>
    (await inspectDiff(under(...policies.map(policyOf)), diff)).map(({ detail }) => detail);
  const write = { write: ["/workspace/src/**"] };
  expect(await details({ default: "allow" }, { name: "base", default: "allow", rules: [{ deny: write }] })).toEqual([
    "Rule 1 of the policy base denies writing it.",
  ]);
  expect(await details({ default: "deny" })).toEqual(["The policy's default denies writing it."]);
  expect(await details({ default: "allow", rules: [{ deny: write, when: "input.content == 'a'" }] })).toHaveLength(1);
  expect(await details()).toHaveLength(1);
  expect(await details({ rules: [{ ask: write }] })).toEqual([]);
  expect(await details({ rules: [{ allow: write }, { deny: { tool: ["Write"] } }] })).toEqual([]);
});

test("what cannot be inspected is a finding", async () => {
  const binary = String(diffOf({}, { "a.bin": noise(9) }));
  const unreadable = [
    "Not a patch.\n",
    "diff --git a/one b/other\n",
    "diff --git a/a b/a\nindex 1..2\nBinary files a/a and b/a differ\n",
    binary.replace(/\nz.{65}/, ""),
    binary.replace(/\nz/, "\n!"),
  ].map((patch) => Buffer.from(patch));
  // Each is under the limit, and the two are over it.
  const bombs = diffOf({}, { "a.bin": Buffer.alloc(2 * 1024 ** 2), "b.bin": Buffer.alloc(63 * 1024 ** 2) });
  for (const diff of [...unreadable, bombs]) {
    expect(await inspectDiff(under(GUARDED), diff)).toMatchObject([{ cause: "unreadable" }]);
  }
  const unread = { ...createRedactor(), find: () => [{ start: 0, end: 1, kind: "unread" }] };
  expect(await inspectFile({ ...under(GUARDED), redactor: unread }, "a", Buffer.from("a"))).toMatchObject([
    { cause: "unreadable" },
  ]);
});

test("a file of the output folder is judged where it lies, and its findings are bounded", async () => {
  const check = async (starter: keyof typeof STARTER_POLICIES, path: string, content = "Done.\n") =>
    places(await inspectFile(under(freeze(STARTER_POLICIES[starter])), path, Buffer.from(content)));
  expect([await check("standard", "report.md"), await check("strict", "report.md")]).toEqual([[], []]);
  expect(await check("read-only", "report.md")).toEqual(["denied_path report.md"]);
  expect(await check("standard", "a/.env", `\n\n${KEY}`)).toEqual(["denied_path a/.env", "secret a/.env:3"]);
  expect(await check("standard", "keys.txt", `${KEY}\n`.repeat(1000))).toHaveLength(MAX_FINDINGS);
});

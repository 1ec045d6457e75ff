import { BranchName } from "@remit/contracts";
import { expect, test } from "vitest";
import { bodyOf, titleOf } from "../src/publishing/text.ts";
import { covers, gitPrefixOf } from "../src/repositories/address.ts";

const git = (base_url: string) => ({ type: "git", base_url, settings: {} }) as const;
const github = (base_url: string, git_url?: string) => ({ type: "github", base_url, settings: { git_url } }) as const;

test.each([
  ["https://git.example.com/acme/shop.git", true],
  ["https://GIT.example.com:443/acme/group/my%20shop/", true],
  ["https://git.example.com/acme-other/shop.git", false],
  ["https://git.example.com/acme.git/shop.git", false],
  ["https://git.example.com/ACME/shop.git", false],
  ["https://git.example.com/acme/../other/shop.git", false],
  ["https://git.example.com/acme/%2e%2e/other/shop.git", false],
  ["https://git.example.com/acme/..%2fother/shop.git", false],
  ["https://git.example.com/acme/..%5cother/shop.git", false],
  ["https://git.example.com/acme/%252e%252e/other/shop.git", false],
  ["https://git.example.com/acme/..;/other/shop.git", false],
  ["https://git.example.com/acme//shop.git", false],
  ["https://git.example.com/acme/shop.git?", false],
  ["https://git.example.com/acme/%ff", false],
  ["https://git.example.com:8443/acme/shop.git", false],
  ["http://git.example.com/acme/shop.git", false],
  ["https://git.example.com.example.org/acme/shop.git", false],
  ["https://git.example.com@example.org/acme/shop.git", false],
  ["https://user@git.example.com/acme/shop.git", false],
  ["git@git.example.com:acme/shop.git", false],
])("a connection for https://git.example.com/acme covers %s: %s", (url, expected) => {
  for (const prefix of ["https://git.example.com/acme", "https://git.example.com/acme/"]) {
    expect(covers(git(prefix), url)).toBe(expected);
  }
});

test("a connection for one repository covers it with or without .git, and a model's covers none", () => {
  const place = git("https://git.example.com/acme/shop.git");
  const urls = ["shop", "shop.git", "shopping"].map((name) => `https://git.example.com/acme/${name}`);
  expect(urls.map((url) => covers(place, url))).toEqual([true, true, false]);
  expect(covers({ ...place, type: "openai" }, urls[0]!)).toBe(false);
});

test("a github connection covers the repositories of its API's host, or those under git_url", () => {
  const apis = ["https://api.example.com", "https://api.example.com/api/v3", "https://code.example.com/api/v3/"];
  expect(apis.map((api) => gitPrefixOf(github(api)))).toEqual([
    "https://example.com",
    "https://api.example.com",
    "https://code.example.com",
  ]);
  const narrow = github("https://api.example.com", "https://example.com/Acme");
  const paths = ["acme/shop", "other/shop", "acme/x/other/shop", "acme"];
  expect(paths.map((path) => covers(narrow, `https://example.com/${path}`))).toEqual([true, false, false, false]);
});

test("a base is a branch's name, and never a refspec or an option", () => {
  const bad = ["", "-f", "a:b", "a b", "a..b", "a/", "/a", "a//b", "a/.b", "a.lock", "a@{1}", "a*", "HEAD", "a\u202e"];
  expect(["main", "release/1.x", "naïve", ...bad].filter((name) => BranchName.safeParse(name).success)).toEqual([
    "main",
    "release/1.x",
    "naïve",
  ]);
});

test.each([
  ["Fixes #12 and acme/shop#3 and gh-4", "Fixes ＃12 and acme/shop＃3 and gh‑4"],
  ["Closes https://example.com/acme/shop/issues/1", "Closes https：//example.com/acme/shop/issues/1"],
  ["Ask @acme/admins, or @\u200bsomeone", "Ask ＠acme/admins, or ＠someone"],
  ["[skip ci] [CI SKIP] a[0]", "［skip ci] ［CI SKIP] a[0]"],
  ["<img src=x> `a`\r\nCo-authored-by: b\u202e", "‹img src=x› 'a' Co-authored-by: b"],
  ["\u200b", "Changes by an agent"],
])("the title %j means nothing to a git host", (given, expected) => {
  expect(titleOf(given, "")).toBe(expected);
});

test("a title from the task is its first line, cut at a word", () => {
  expect(titleOf(undefined, `\n${"word ".repeat(30)}\nMore.`)).toBe(`${"word ".repeat(13)}word…`);
  expect(titleOf(undefined, "😀".repeat(50)).isWellFormed()).toBe(true);
});

test("a description keeps the agent's words in a fence that they cannot close, and says when work is missing", () => {
  const account = { page: "https://remit.example.com/acme/runs/1", agent: "fixer", diffSha256: "0".repeat(64) };
  const whole = bodyOf({ ...account, incomplete: false, outcome: { code: "completed", message: "a\r`````\n![](x)" } });
  expect(whole).toContain("``````text\na\n`````\n![](x)\n``````\n");
  const partial = bodyOf({ ...account, incomplete: true, outcome: { code: "cancelled", message: "Stopped." } });
  expect([whole, partial].map((body) => /before the agent was done.*not in this diff/s.test(body))).toEqual([
    false,
    true,
  ]);
});

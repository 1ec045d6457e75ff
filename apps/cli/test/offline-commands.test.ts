import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocuments, STARTER_POLICIES } from "@remit/core";
import { describe, expect, test } from "vitest";
import { freePort } from "../src/local/ports.ts";
import { folderWith, remit, repositoryWith } from "./support/command.ts";

const call = (command: string) => JSON.stringify({ tool: "Bash", input: { command }, why: "ignored" });
const verdicts = (stdout: string) => [...stdout.matchAll(/.+/g)].map(([line]) => JSON.parse(line).verdict);
const policy = () => ({ cwd: folderWith({ "policy.yaml": STARTER_POLICIES.standard }) });

describe("policy check", () => {
  test("answers each call with a line", async () => {
    const input = `\uFEFF${call("ls")}\r\n\r\n${call("git push")}\n${call("cat .env")}`;
    const { status, stdout } = await remit(["policy", "check", "policy.yaml"], { ...policy(), input });
    expect([status, verdicts(stdout)]).toEqual([0, ["allow", "ask", "deny"]]);
    expect(stdout).toContain('{"verdict":"deny","reason":"');
  });

  test("denies a line that is no call, stays in step, and fails", async () => {
    const input = ["{broken", "null", call("ls")].join("\n");
    const { status, stdout, stderr } = await remit(["policy", "check", "policy.yaml"], { ...policy(), input });
    expect([status, verdicts(stdout)]).toEqual([1, ["deny", "deny", "allow"]]);
    expect(stderr).toContain("Line 2 is not a call");
  });

  test("does not guess among several policies", async () => {
    const cwd = folderWith({ "all.yaml": Object.values(STARTER_POLICIES).join("---\n") });
    const options = { cwd, input: call("git push") };
    expect((await remit(["policy", "check", "all.yaml"], options)).stderr).toContain("Choose with --name");
    expect(verdicts((await remit(["policy", "check", "all.yaml", "--name=strict"], options)).stdout)).toEqual(["deny"]);
  });
});

describe("policy test", () => {
  test("passes when every expectation holds", async () => {
    const { status, stdout } = await remit(["policy", "test", "policy.yaml", "--json"], policy());
    expect([status, JSON.parse(stdout).failed]).toEqual([0, 0]);
    expect(JSON.parse(stdout).passed).toBeGreaterThan(5);
  });

  test("names the test that fails", async () => {
    const cwd = folderWith({
      "p.yaml": "kind: Policy\nname: p\ntests: [{ tool: Bash, input: { command: ls }, expect: allow }]",
    });
    const { status, stdout } = await remit(["policy", "test", "p.yaml"], { cwd });
    expect(status).toBe(1);
    expect(stdout).toMatch(/^FAIL {2}p: ls\n +expected allow, got deny.*\n0 passed, 1 failed\n$/);
  });
});

describe("init", () => {
  test("writes a valid connection and agent at the top of the repository, with no key in them", async () => {
    const root = repositoryWith({ "src/a.txt": "" });
    const options = { cwd: join(root, "src"), env: { ANTHROPIC_API_KEY: "key-from-the-shell" } };
    const { status, stdout } = await remit(["init"], options);
    expect([status, stdout]).toEqual([0, expect.stringContaining("remit apply -f ../remit.yaml")]);
    const written = readFileSync(join(root, "remit.yaml"), "utf8");
    expect(written).not.toContain("key-from-the-shell");
    expect(parseDocuments(written, "").documents.map(({ document }) => document)).toMatchObject([
      { kind: "Connection", name: "anthropic", secret: { from_env: "ANTHROPIC_API_KEY" } },
      { kind: "Agent", name: "my-project", connection: "anthropic", policy: "standard" },
    ]);
  });

  test("replaces an existing file only when forced", async () => {
    const cwd = repositoryWith({ "remit.yaml": "mine" });
    expect((await remit(["init"], { cwd })).stderr).toContain("remit init --force");
    expect(readFileSync(join(cwd, "remit.yaml"), "utf8")).toBe("mine");
    expect((await remit(["init", "--force", "--agent", "2024"], { cwd })).status).toBe(0);
    expect(readFileSync(join(cwd, "remit.yaml"), "utf8")).toContain('name: "2024"');
  });
});

describe("a failure names its cause, with no stack trace:", () => {
  const files = {
    "typo.yaml": "kind: Policy\nname: p\ndefualt: ask\n",
    "wide.yaml": Buffer.from("\uFEFFkind: Policy\n", "utf16le"),
    "key.yaml": "kind: Connection\nname: c\ntype: anthropic\nsecret: { from_env: MODEL_KEY }\n",
    "empty/notes.txt": "",
  };

  test.each<[string, Record<string, string>, RegExp]>([
    ["policy test typo.yaml", {}, /^typo\.yaml:3:1: .*default/],
    ["policy test missing.yaml", {}, /Cannot read missing\.yaml: there is no such file/],
    ["policy test key.yaml", {}, /holds no document with `kind: Policy`/],
    ["apply -f wide.yaml", {}, /Save it as UTF-8/],
    ["apply -f key.yaml", {}, /^key\.yaml:4:21: .*MODEL_KEY is not set.*\nNothing was applied/],
    ["apply -f empty", {}, /holds no \.yaml or \.yml file/],
    ["init", {}, /Run `git init`/],
    ["runs list", {}, /REMIT_TOKEN is not set/],
    ["runs list", { REMIT_TOKEN: "one\ntwo" }, /^REMIT_TOKEN holds more than a token\. Copy it again\.\n$/],
    ["runs list", { REMIT_TOKEN: "token", REMIT_URL: "localhost:4700" }, /REMIT_URL is not an address/],
    ["runs list", { REMIT_TOKEN: "token" }, /does not answer at http:.*ECONNREFUSED.*`remit up`/],
    ["runs show 1234", {}, /Give an id from `remit runs list`, whole or as its first 8 characters/],
    ["notes forget 1234abcd", {}, /Copy the whole id from `remit notes list`/],
    ["up", { REMIT_PORT: "http" }, /REMIT_PORT is "http"/],
    ["up", { DATABASE_URL: "mysql://127.0.0.1/remit" }, /DATABASE_URL is not an address/],
    ["admin bootstrap --org Acme! --email owner@example.com", {}, /--org must be 1 to 40 lower-case/],
  ])("remit %s with %j", async (line, settings, message) => {
    const cwd = folderWith(files);
    const env = { REMIT_PORT: String(await freePort()), REMIT_DATA_DIR: join(cwd, "data"), ...settings };
    const { status, stdout, stderr } = await remit(line.split(" "), { cwd, env });
    expect([status, stdout, stderr]).toEqual([1, "", expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

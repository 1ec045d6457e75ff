import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adding, AWS_KEY, runThatLeft } from "../../web/test/support/artifacts.ts";
import { orgWithAgent } from "../../web/test/support/forgetting.ts";
import { describeFailure } from "../src/output/failure.ts";
import { folderWith, remit } from "./support/command.ts";
import { commandsWith, startServedStack } from "./support/served.ts";

const stack = await startServedStack();

async function newOrg() {
  const org = await orgWithAgent(stack);
  const env = { REMIT_URL: stack.url, REMIT_TOKEN: org.token };
  return { org, env, ...commandsWith(env) };
}

test("a quarantined diff is explained, reviewed and released, and a file is saved", async () => {
  const { org, text, json, failure } = await newOrg();
  const diff = adding("config.js", AWS_KEY);
  const id = await runThatLeft(stack, org, { diff, files: { "a b/report.md": "Fine.\r\n" } });
  const saved = join(folderWith(), "report.md");
  const [refused, listed, shown, reviewed] = await Promise.all([
    failure(`runs diff ${id}`),
    text(`artifacts list ${id}`),
    text(`runs show ${id}`),
    text(`runs diff ${id} --review`),
    text(`artifacts get ${id}`, "/output/a b/report.md", "-o", saved),
  ]);
  expect(refused).toContain(`remit artifacts list ${id}`);
  expect(listed).toMatch(/diff .* quarantined\n[^]*config\.js:1 +It adds what looks like an AWS key/);
  expect(shown).toMatch(/Files +a b\/report\.md\nQuarantined +the diff/);
  expect([reviewed, readFileSync(saved, "utf8")]).toEqual([diff, "Fine.\r\n"]);

  expect(await json(`artifacts release ${id} --diff --reason`, "It is a sample.")).toMatchObject({
    quarantined: false,
  });
  for (const to of ["", " -o -"]) expect(await text(`artifacts get ${id} --diff${to}`)).toBe(diff);
});

test("a pattern is added, tried on standard input and removed", async () => {
  const { env, text, json } = await newOrg();
  await text("redaction add acme ACME-[0-9]{6}");
  const [tried, listed] = await Promise.all([
    remit(["redaction", "try"], { env, input: "a ACME-123456\r\nb\n" }),
    text("redaction list"),
  ]);
  expect(tried.stdout).toBe("a [REDACTED:own:acme]\nb\n");
  expect(listed).toContain("acme  ACME-[0-9]{6}");
  expect(await json("redaction remove acme")).toEqual([]);
});

test("a failure's message holds no secret", () => {
  expect(describeFailure(new Error(`Cannot read ${AWS_KEY}.`))).toBe("Cannot read [REDACTED:aws_key].");
});

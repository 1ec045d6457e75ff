import { generateKeyPairSync } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, capStrings, capText, createRedactor } from "../src/index.ts";

const filler = (length: number) => "Zq8Xk3Vw".repeat(20).slice(0, length);
const SECRET = `${filler(10)}/+ &"${filler(9)}`;
const { text, json, exact } = createRedactor([SECRET]);

test.each([
  ["remit_token", "rmt_", filler(43)],
  ["anthropic_key", "sk-" + "ant-api03-", filler(40)],
  ["openai_key", "sk-" + "proj-", filler(40)],
  ["aws_key", "AK" + "IA", filler(16).toUpperCase()],
  ["aws_key", "aws_secret_" + "access_key = ", filler(40)],
  ["stripe_key", "sk_" + "live_", filler(24)],
  ["webhook_secret", "wh" + "sec_", filler(32)],
  ["slack_token", "xo" + "xb-1-", filler(24)],
  ["github_token", "gh" + "p_", filler(36)],
  ["jwt", "ey" + "J", [filler(12), filler(12), filler(12)].join(".")],
  ["oauth_token", "refresh_token=", filler(24)],
  ["bearer_token", "Authorization: Bearer ", filler(24)],
  ["url_password", "postgres:" + "//app:", `${filler(12)}@`],
  ["card", "", ["4111", "1111", "1111", "1111"].join(" ")],
  ["cpf", "", ["111", "444", "777-35"].join(".")],
  ["cnpj", "", ["11", "222", "333/0001-81"].join(".")],
])("a %s is hidden, and the text around it is kept", (kind, lead, value) => {
  for (const before of ["before ", String.raw`before\n`]) {
    const result = text(`${before}${lead}${value} after`);
    expect(result).toMatch(new RegExp(String.raw`^before.*\[REDACTED:${kind}\]@? after$`));
    expect(result).not.toContain(value.slice(0, 8));
  }
});

test.each([
  "commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
  "id 123e4567-e89b-12d3-a456-426614174000 at 1700000000000",
  "task-management-and-other-long-identifiers",
  "Authorization: Bearer $TOKEN",
  "access_token = response.access_token",
  "https://example.com:8080/a@b",
  "4111 1111 1111 1112",
])("ordinary text is left alone: %s", (value) => {
  expect(text(value)).toBe(value);
});

test("a known secret is hidden as it is, in a URL and in JSON", () => {
  const forms = [SECRET, encodeURIComponent(SECRET), JSON.stringify(SECRET).slice(1, -1)];
  expect(forms.map((form) => exact(`<${form}>`))).toEqual(forms.map(() => "<[REDACTED:secret]>"));
});

test.each(["", "a", "ab"])("a known secret is hidden in base64 after the prefix %j", (prefix) => {
  for (const encoding of ["base64", "base64url"] as const) {
    expect(text(Buffer.from(`${prefix}${SECRET}\n`).toString(encoding))).toMatch(/^.{0,3}\[REDACTED:secret\].{0,5}$/);
  }
});

test("overlapping secrets leave no part of either", () => {
  expect(createRedactor(["abcdefgh", "efghijkl"]).text("<abcdefghijkl>")).toBe("<[REDACTED:secret]>");
});

test("a private key is hidden in a file, a diff or JSON, and a command after its first line is not", () => {
  const pem = String(generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
  const [first, body = ""] = pem.split("\n");
  for (const form of [pem, pem.replaceAll(/^/gm, "+"), JSON.stringify(pem), `${first}\n${body}`]) {
    expect(text(form)).toContain("[REDACTED:private_key]");
    expect(text(form)).not.toContain(body.slice(-20));
  }
  expect(text(`echo '${first}'; rm -r build`)).toContain("; rm -r build");
});

test("keys, nested values and members that are secret by name are hidden in a copy", () => {
  const value = { [SECRET]: 1, "[REDACTED:secret]": 2, list: [{ a: SECRET }], client_secret: "abcdefghijklmnop" };
  const result = json(value);
  expect(Object.values(result)).toEqual([1, 2, [{ a: "[REDACTED:secret]" }], "[REDACTED:oauth_token]"]);
  expect(JSON.stringify(result)).not.toContain(filler(8));
  expect(value.list[0]?.a).toBe(SECRET);
});

test("a cycle, deep nesting and a __proto__ member are all stored", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  expect(json(cycle)).toEqual(["[REDACTED:too_deep]"]);
  expect(canonicalJson(json(JSON.parse("[".repeat(20_000) + "]".repeat(20_000))))).toContain("too_deep");
  expect(canonicalJson(json(JSON.parse('{"__proto__":{"a":1}}')))).toBe('{"__proto__":{"a":1}}');
});

test("any value comes out as JSON that PostgreSQL and the hash both accept", async () => {
  const awkward = fc.string({ unit: fc.constantFrom("a", "\0", "\uD800", "\uDC00", "😀") });
  await fc.assert(
    fc.property(fc.anything({ key: awkward, values: [awkward, fc.double(), fc.constant(undefined)] }), (value) => {
      expect(canonicalJson(json(value))).not.toMatch(/\\u0000|\\ud[89a-f]/);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(["a", "1", "sk-", "eyJ", "bearer ", "://a:", "access_token="])(
  "a secret is still found after a megabyte of %j",
  (unit) => {
    expect(text(`${unit.repeat(1024 ** 2 / unit.length)}\n<${SECRET}>`).slice(-19)).toBe("<[REDACTED:secret]>");
  },
);

test("capping keeps both ends, says how much is gone, and splits no character", () => {
  expect(capText("abcdefgh", 8)).toBe("abcdefgh");
  expect(capStrings({ a: ["abcdefghijkl"] }, 8)).toEqual({ a: ["abcdef\n[… 4 characters left out …]\nkl"] });
  expect(capText("😀".repeat(20), 7).isWellFormed()).toBe(true);
});

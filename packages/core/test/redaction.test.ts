import { generateKeyPairSync } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson, capRedacted, capStrings, capText, createRedactor, judgeCall } from "../src/index.ts";
import { bash, policyOf } from "./support.ts";

const filler = (length: number) => "Zq8Xk3Vw".repeat(20).slice(0, length);
const [BEGIN, END] = ["BEGIN", "END"].map((edge) => `-----${edge} PRIVATE KEY-----`);
const SECRET = `${filler(10)}/+ &"${filler(9)}`;
const { text, json, exact, forReview } = createRedactor([SECRET]);

test.each([
  ["remit_token", "rmt_", filler(43)],
  ["remit_token", "rms_", filler(64)],
  ["remit_token", "rmi_", filler(64)],
  ["anthropic_key", "sk-" + "ant-api03-", filler(40)],
  ["openai_key", "sk-" + "proj-", filler(40)],
  ["aws_key", "AK" + "IA", filler(16).toUpperCase()],
  ["aws_key", "aws_secret_" + "access_key = ", filler(40)],
  ["aws_key", "aws configure set aws_secret_" + "access_key ", filler(40)],
  ["aws_key", "?X-Amz-" + "Security-Token=", `${filler(60)}%2B${filler(20)}`],
  ["openai_key", "sk" + "-", filler(48)],
  ["stripe_key", "rk_" + "test_", filler(24)],
  ["slack_token", "xo" + "xp-", filler(40)],
  ["github_token", "github_" + "pat_", `${filler(22)}_${filler(59)}`],
  ["oauth_token", "ya" + "29.", filler(40)],
  ["bearer_token", "curl -H 'X-Auth: bearer ", filler(24)],
  ["url_password", "redis:" + "//:", `${filler(8)}#a?b@`],
  ["card", "", ["3782", "822463", "10005"].join("")],
  ["cpf", "", ["111", "444", "77735"].join("")],
  ["cnpj", "", ["12", "ABC", "345/01DE-35"].join(".")],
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
  ["cnpj", "", ["11222333", "0001-81"].join("/")],
  ["card", "2024 5000 ", ["4111", "1111", "1111", "1111"].join(" ")],
  ["card", "", ["4111", "1111", "1111", "1111"].join("\u00A0")],
  ["aws_key", `${"AK"}IA${"Q7".repeat(8)},`, filler(40)],
  ["aws_key", "secret_" + 'key      = "', filler(40)],
  ["aws_key", "AWS Secret " + "Access Key [None]: ", filler(40)],
  ["aws_key", "- name: AWS_SECRET_" + "ACCESS_KEY\n  value: ", filler(40)],
  ["jwt", "token_ey" + "J", [filler(12), "", filler(12), filler(12), filler(12)].join(".")],
  ["private_key", "key: ", btoa(`-----BEGIN ${"EC"} PRIVATE KEY-----\n${filler(64)}`)],
  ...["'access_token' => '", "idToken := `", "authToken: string = '", "<id_token>", "--client-secret "].map((lead) => [
    "oauth_token",
    lead,
    filler(24),
  ]),
  ["bearer_token", "Authorization: Bearer 12|", filler(24)],
  ["bearer_token", "Authorization: Bearer account1:", filler(24)],
  ["bearer_token", 'set("Authorization", "Basic ', filler(24)],
  ["bearer_token", "DEPLOY_TOKEN=", filler(24)],
  ["url_password", "postgres:" + "//app:", `${filler(9)}/${filler(9)}@db`],
  ["url_password", "https:" + "//", `${filler(32)}@`],
  ["url_password", "jdbc:postgresql://example.com/app?user=a&password=", filler(9)],
])("a %s is hidden, and the text around it is kept", (kind, lead, value) => {
  const forms = [
    (secret: string) => ` ${secret}`,
    (secret: string) => ` \x1B[01;31m\x1B[K${secret.slice(0, 5)}\x1B[m${secret.slice(5)}`,
    (secret: string) => JSON.stringify(`\n\x1B[32m${secret}`).slice(1, -1).replaceAll("/", "\\/"),
    (secret: string) => JSON.stringify(JSON.stringify(`\t${secret}`)).slice(3, -3),
    // Only ASCII is decoded.
    (secret: string) => encodeURIComponent(`"${secret.replaceAll("\u00A0", " ")}`),
  ];
  for (const form of forms) {
    const result = text(`before${form(lead + value)} after`);
    expect(result).toMatch(new RegExp(String.raw`^before.*\[REDACTED:${kind}\]((@|%40)(db)?)? after$`, "s"));
    expect(result).not.toContain(value.slice(0, 8));
  }
});

test("of escaped text, exactly the secret is hidden", () => {
  const key = `${"AK"}IA${"Q7".repeat(8)}`;
  const around = (one: string, other: string) => `%20\\n\x1B[1m${one}\x1B[m%20%2520\\"${other}\\"`;
  expect(text(around(key, key.replace("A", "%41").replace(/7$/, "\\u0037")))).toBe(
    around("[REDACTED:aws_key]", "[REDACTED:aws_key]"),
  );
  expect(text(`<${SECRET.slice(0, 4)}\x1B[m${SECRET.slice(4)}>`)).toBe("<[REDACTED:secret]>");
});

test.each([
  "commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
  "id 123e4567-e89b-12d3-a456-426614174000 at 1700000000000",
  "task-management-and-other-long-identifiers",
  "Authorization: Bearer $TOKEN",
  "access_token = response.access_token",
  "https://example.com:8080/a@b",
  "4111 1111 1111 1112",
  "111.444.777-36 and 11.222.333/0001-82",
  "risk-adjusted",
  "risk-adjusted-return-on-capital-employed",
  "task-queue",
  "MAX_TOKENS=100",
  "let token = nextToken",
  "const accessToken = getAccessToken2();",
  "id_token = nextTokenFromTheQueueOfPendingRequests",
  "${{ secrets.DEPLOY_TOKEN }}",
  "Authorization: Bearer ${{ secrets.DEPLOY_TOKEN }}",
  ...["${{secrets.DEPLOY_TOKEN}}", "${process.env.PASS}", "$DB_PASS2", "{password}", "#{pass}", "%(pass)s"].map(
    (name) => `https://ci:${name}@example.com`,
  ),
  "https://example.com:8080?to=a@example.com",
  "['http://localhost:3000','a@example.com']",
  "https://example.com/login?password=${password}",
  "let a;password=form.password",
  "docker://alpine:3.19@sha256:9f86d081",
  "Authorization: Bearer your-api-key",
  "refresh_token = this.oauth2Client.credentials.refresh_token",
  "token = base64urlEncodeTheHeaderAndBody(value)",
  "client_secret: /run/secrets/oauth2_client_secret",
  "alarms_for_production_cluster_in_region_eu_west_1_Primary",
  "rms_norm_forward_kernel_with_residual_and_bias_fp16",
  "highs_9f86d081884c7d659a2feaa0c55ad015",
  `if (pem.startsWith("${BEGIN}")) return parsePkcs8PrivateKeyFromPem(pem);`,
])("ordinary text is left alone: %s", (value) => {
  expect(text(value)).toBe(value);
});

const SEEDED = { seed: 5, numRuns: 500 };
const drawn = (alphabet: string, length: number) =>
  fc.string({ unit: fc.constantFrom(...alphabet.split("")), minLength: length, maxLength: length });
const DIGITS = "0123456789";

test("no commit hash, UUID or millisecond timestamp is taken for a secret", async () => {
  const ordinary = fc.oneof(
    drawn(`${DIGITS}abcdef`, 40),
    drawn(`${DIGITS}${DIGITS}${DIGITS}a`, 64),
    fc.uuid(),
    drawn(DIGITS, 32).map((digits) => digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-")),
    fc.integer({ min: 1e12, max: 3e12 }).map(String),
  );
  await fc.assert(
    fc.property(fc.array(ordinary, { size: "small" }), fc.constantFrom(" ", ",", "/", "\n"), (values, gap) => {
      expect(text(values.join(gap))).toBe(values.join(gap));
    }),
    SEEDED,
  );
});

test.each([
  ["card", "4", 14, 1],
  ["cpf", "", 9, 2],
  ["cnpj", "7", 11, 2],
])("of all the check digits that a %s could end in, exactly one is hidden", async (kind, lead, length, checks) => {
  const endings = Array.from({ length: 10 ** checks }, (_item, value) => String(value).padStart(checks, "0"));
  const bodies = drawn(DIGITS, length).filter((body) => new Set(body).size > 1);
  await fc.assert(
    fc.property(bodies, (body) => {
      expect(endings.filter((ending) => text(lead + body + ending) === `[REDACTED:${kind}]`)).toHaveLength(1);
    }),
    { ...SEEDED, numRuns: 50 },
  );
});

test("any credential is hidden among any text, plain, in base64 or URL-encoded", async () => {
  const forms = [
    (secret: string) => secret,
    encodeURIComponent,
    (secret: string) => new URLSearchParams({ key: secret }).toString(),
    (secret: string, lead: string) => Buffer.from(`${lead}${secret}:x`).toString("base64"),
    (secret: string, lead: string) => Buffer.from(lead + secret).toString("base64url"),
  ];
  await fc.assert(
    fc.property(fc.string({ unit: "grapheme", minLength: 16 }), fc.string(), fc.string(), (secret, lead, tail) => {
      for (const form of forms) {
        const written = form(secret, lead);
        const result = createRedactor([secret]).text(lead + written + tail);
        expect(result).toContain("[REDACTED:");
        expect(result).not.toContain(written);
      }
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test("a card number is hidden where JSON has it as a number, and other numbers stay numbers", () => {
  const card = Number("4111".padEnd(16, "1"));
  expect(json({ card, at: 1_700_000_000_000, price: 0.5 })).toEqual({
    card: "[REDACTED:card]",
    at: 1_700_000_000_000,
    price: 0.5,
  });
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

test("a known secret is hidden in base64 that is broken into lines, wherever the breaks fall, and the lines stay", () => {
  const secret = `model${filler(95)}`;
  for (let lead = 0; lead < 60; lead++) {
    for (const gap of ["\n", "\r\n", "\\n", "\n+"]) {
      const lines = btoa(`${"\0".repeat(lead)}${secret}\0\0\0${secret}`).match(/.{1,76}/g)!;
      const result = createRedactor([secret]).exact(lines.join(gap));
      expect(result.split(gap)).toHaveLength(lines.length);
      // NULs encode as A, and up to four characters mix a secret's bits with its neighbours'.
      expect(result.replaceAll("[REDACTED:secret]", "").replace(/[A=\s+]|\\n/g, "").length).toBeLessThanOrEqual(4);
    }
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

test("a private key goes whole, with its labels, headers and short last line", () => {
  expect(text(`<${[BEGIN, "Proc-Type: 4,ENCRYPTED", "", filler(64), "Zq8=", "=Xk3V", END].join("\n")}>`)).toBe(
    "<[REDACTED:private_key]>",
  );
});

test.each([
  ["grep -n", (line: string, at: number) => `keys/id.pem:${at}:${line}`],
  ["a log", (line: string) => `2025-01-31T12:00:00.000Z INFO ${line}`],
  ["a comment", (line: string) => `// ${line}`],
  ["a script", (line: string) => `echo "${line}" >> key`],
  ["tail", (line: string, at: number) => (at < 2 ? "" : line)],
])("a private key's lines are hidden in %s, for an approver too, and a certificate's are not", (_where, frame) => {
  const body = [filler(64), filler(64), filler(64), `${filler(22)}==`];
  const framed = (lines: unknown[]) => lines.map((line, at) => frame(String(line), at)).join("\n");
  const certificate = framed(["-----BEGIN CERTIFICATE-----", ...body, "-----END CERTIFICATE-----"]);
  const hidden = framed([BEGIN, ...body.map(() => "[REDACTED:private_key]"), END]);
  for (const redact of [text, forReview]) {
    expect(redact(`${framed([BEGIN, ...body, END])}\n${certificate}`)).toBe(`${hidden}\n${certificate}`);
  }
});

test("a command does not hide between the lines of a private key, or from an approver in a URL's password", () => {
  const between = `echo ${BEGIN}\nrm -rf src #${END}`;
  expect(text(between)).toBe(between);
  for (const command of [between, `echo ${BEGIN}\nreboot #${END}`, `echo a:${"//"}b:c;reboot;@d`]) {
    expect(forReview(command)).toBe(command);
  }
});

test("an approver does not see a known secret, whatever characters it has", () => {
  expect(forReview({ command: `echo ${SECRET}` })).toEqual({ command: "echo [REDACTED:secret]" });
});

test("a command that is too long to quote whole is not cut inside a secret", () => {
  const secret = `model${filler(35)}`;
  const policy = policyOf({ default: "ask" });
  for (const [lead, rest] of [
    [`echo ${"a".repeat(175)} `, " ".repeat(300_000)],
    [`eval ${"a".repeat(975)} `, ""],
  ] as const) {
    const record = JSON.stringify(createRedactor([secret]).json(judgeCall([policy], bash(lead + secret + rest))));
    expect(record).toContain(lead.trim());
    expect(record).not.toContain(secret.slice(0, 12));
  }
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

const STRAINING = ["a", "1", "sk-", "_eyJ", "bearer ", "://a:", "access_token=", "_", "\\"];

test.each([...STRAINING, `Comment: ${BEGIN}\n`, BEGIN + "111111:".repeat(70)])(
  "a secret is still found after a megabyte of %j",
  (unit) => {
    expect(text(`id_token=${unit.repeat(1024 ** 2 / unit.length)}-\n<${SECRET}>`).slice(-19)).toBe(
      "<[REDACTED:secret]>",
    );
  },
);

test("a very long text is recorded as if all of it had been searched", () => {
  const long = `${SECRET} ${"a ".repeat(1024 ** 2)}${SECRET}`;
  expect(capRedacted(text, long, 100)).toBe(capText(text(long), 100));
});

test("capping keeps both ends, says how much is gone, and splits no character", () => {
  expect(capText("abcdefgh", 8)).toBe("abcdefgh");
  expect(capStrings({ a: ["abcdefghijkl"] }, 8)).toEqual({ a: ["abcdef\n[… 4 characters left out …]\nkl"] });
  expect(capText("😀".repeat(20), 7).isWellFormed()).toBe(true);
});

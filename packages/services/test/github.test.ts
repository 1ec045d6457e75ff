import { chooseRepository, inlineSecrets, parseDocuments } from "@remit/core";
import { describe, expect, test } from "vitest";
import { examplesOf, REVIEW } from "../../../apps/web/test/support/github.ts";
import { apiOf, installUrlOf } from "../src/github/manifest.ts";
import { mentions } from "../src/github/mention.ts";
import { type Happening, readEvent } from "../src/github/read.ts";
import { quotable } from "../src/github/wording.ts";
import { fenced } from "../src/repositories/inert.ts";
import { rateLimitIn } from "../src/repositories/rate-limit.ts";

const example = (type: string, action: string) =>
  examplesOf()
    .find(({ name }) => name === type)!
    .examples.find((one) => one.action === action);

describe("an event", () => {
  test.each(["api.github.com", "ghes-31", "ghes-32", "ghes-33", "ghes-34", "ghes-35"])(
    "recorded at %s is read, or has a reason for starting nothing",
    (host) => {
      const asking = new Set<string>();
      for (const { name, examples } of examplesOf(host)) {
        for (const payload of examples) {
          const read = readEvent(name, payload);
          if (typeof read === "string") expect(read).toMatch(/\.$/);
          else if (read.ask.kind === "nothing") expect(read.ask.why).toMatch(/\.$/);
          else asking.add(read.event.replace("pull_request.", ""));
        }
      }
      expect([...asking]).toContain("opened");
      expect(["opened", "reopened", "synchronize", "ready_for_review", "labeled"]).toEqual(
        expect.arrayContaining([...asking]),
      );
    },
  );

  test("keeps what an agent can use of its payload, and none of the API's addresses", () => {
    const { payload } = readEvent("pull_request", example("pull_request", "opened")) as Happening;
    expect(payload).toMatchObject({ pull_request: { user: { login: "Codertocat" }, html_url: expect.any(String) } });
    expect(JSON.stringify(payload)).not.toContain("api.github.com");
  });

  test("is a mention in a review, or beside the diff, with its words as `comment`", () => {
    const [review, beside] = [
      example("pull_request_review", "submitted"),
      example("pull_request_review_comment", "created"),
    ];
    review.review.body = beside.comment.body = "@remit why?";
    for (const read of [readEvent("pull_request_review", review), readEvent("pull_request_review_comment", beside)]) {
      expect(read).toMatchObject({
        number: 2,
        ask: { kind: "mention" },
        payload: { comment: { body: "@remit why?" } },
      });
    }
  });

  test("cannot be passed off as another type by its unsigned header", () => {
    const comment = example("issue_comment", "created");
    comment.comment.body = "@remit go";
    expect(readEvent("issue_comment", comment)).toMatchObject({ ask: { why: expect.stringContaining("an issue") } });
    expect(() => readEvent("pull_request_review_comment", comment)).toThrow("pull_request");
    expect(readEvent("constructor", comment)).toContain("No trigger listens");
  });
});

test.each([
  ["@remit-acme look", true],
  ["Thanks,\r\n(@Remit-Acme).", true],
  ["```\ncode\n```\n@remit-acme[bot] and `this`?", true],
  ["@remit-acme-two look", false],
  ["@remit-acme/admins look", false],
  ["write to ops@remit-acme.example.com", false],
  ["> @remit-acme look\n\nI asked already.", false],
  ["Say `@remit-acme` to begin.", false],
  ["````\n```\n@remit-acme\n````", false],
  ["~~~\n@remit-acme", false],
  ["<!--\n@remit-acme -->", false],
  ["The log has:\n\n    one\n    @remit-acme look", false],
  ["- One\n    - @remit-acme look", true],
  ["1. > @remit-acme look", false],
  ["- ```\n  @remit-acme\n  ```", false],
  ["<blockquote>\n@remit-acme look\n</blockquote> <CODE>@remit-acme</CODE>", false],
  ["<pre>a</pre> or `<code>`? @remit-acme", true],
])("%j mentions the App: %s", (text, expected) => {
  expect(mentions(text, "remit-acme")).toBe(expected);
});

test.each([
  [["acme/shop"], "Acme/Shop", "by_owner"],
  [["acme/*"], "acme/.github", "by_owner"],
  [["{acme,labs}/web-*"], "labs/web-app", "by_owner"],
  [["*/*"], "acme/shop", "by_wildcard"],
  [["acme/*"], "acme-evil/shop", null],
  [["acme/shop"], "acme/shopping", null],
  [["!acme/secret-*", "acme/*"], "acme/secret-plan", null],
])("%j chooses %s: %s", (globs, name, choice) => {
  expect(chooseRepository(globs, name)).toBe(choice);
});

test.each([
  [{ repositories: ["acme/*", "https://github.com/acme/shop"] }, "repositories[1] is not an owner and a name"],
  [{ repositories: ["acme/{a"] }, "repositories[0] has an unclosed {"],
  [{ repositories: ["!acme/shop"] }, "only leaves some out"],
  [{ labels: undefined }, "labels is missing"],
  [{ events: ["mention"] }, "labels needs label among the events"],
])("a trigger with %j is refused", (change, fault) => {
  const { issues } = parseDocuments(JSON.stringify({ ...REVIEW, ...change }), "a.yaml");
  expect(issues.map(({ message }) => message)).toEqual([expect.stringContaining(fault)]);
});

test("a webhook secret is read from the environment, and never quoted when it is misplaced", () => {
  const file = "kind: Connection\nname: a\ntype: github\napp_id: 1\nwebhook_secret: { from_env: HOOK }\n";
  expect(inlineSecrets(file, "a.yaml", { HOOK: "swordfish" }).source).toContain('{ "value": "swordfish" }');
  const { issues } = parseDocuments(file.replace("from_env: HOOK", "swordfish"), "a.yaml");
  expect(issues).not.toEqual([]);
  expect(JSON.stringify(issues)).not.toContain("swordfish");
});

test.each([
  [429, { "retry-after": "90" }, "", 90],
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1600", date: new Date(1e6).toUTCString() }, "", 601],
  [403, { "x-ratelimit-remaining": "12", "x-ratelimit-reset": "1600" }, "You have exceeded a secondary rate limit", 60],
  [429, { "retry-after": "99999999" }, "", 3660],
  [429, { "retry-after": "soon" }, "", 60],
  [403, { "x-ratelimit-remaining": "12" }, "Resource not accessible by integration", null],
])("a %i with %j and %j asks for a wait of %s seconds", (status, headers, message, seconds) => {
  expect(rateLimitIn(status, headers, message)).toBe(seconds);
});

test.each([
  ["https://github.com", "https://api.github.com", "https://github.com/apps"],
  ["https://acme.ghe.com/", "https://api.acme.ghe.com", "https://acme.ghe.com/apps"],
  ["https://github.example.com", "https://github.example.com/api/v3", "https://github.example.com/github-apps"],
])("%s has its API at %s", (host, api, apps) => {
  expect([apiOf(host), installUrlOf(host, "a")]).toEqual([api, `${apps}/a/installations/new`]);
});

describe("an agent's words", () => {
  test("stay in a fence that is short enough for GitHub to count", () => {
    const [fence, inside] = fenced(`${"`".repeat(300)}\n<img>`).split("\n");
    expect([fence, inside]).toEqual([`${"`".repeat(101)}text`, "`".repeat(100)]);
  });

  test("are wrapped at spaces, and lose nothing else", () => {
    const long = `  - ${"a word ".repeat(40)}${"x".repeat(150)} end`;
    const lines = quotable(`First\n\n${long}`, (text) => text).split("\n");
    expect(lines.filter(({ length }) => length > 100)).toEqual([expect.stringContaining("x".repeat(150))]);
    expect(lines.slice(2).join(" ")).toBe(long);
  });
});

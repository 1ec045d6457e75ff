import { verifyChain } from "@remit/core";
import { expect, test } from "vitest";
import { newKey, problemOf, resources, startStack, yaml } from "./support/stack.ts";

const stack = await startStack();
const changes = ({ resources: applied }: { resources: { change: string; version: number | null }[] }) =>
  applied.map(({ change, version }) => `${change} ${version}`);

test("a new organisation has one team, the starter policies, and a trail that verifies", async () => {
  const org = await stack.createOrg();
  expect((await org.call("getViewer", {})).teams).toMatchObject([{ slug: "default" }]);
  expect((await org.call("listPolicies", {})).items.map(({ name }) => name)).toEqual([
    "read-only",
    "standard",
    "strict",
  ]);
  const { items } = await org.call("listOrgEvents", {});
  expect(new Set(items.map(({ type }) => type))).toEqual(
    new Set(["org.created", "team.created", "member.added", "policy.published", "token.created", "member.signed_in"]),
  );
  expect(verifyChain(items)).toBeNull();
});

test("agents and policies only gain versions, and applying the same again changes nothing", async () => {
  const org = await stack.createOrg();
  const [connection, policy, agent] = resources();
  expect(changes(await org.apply(agent, connection, policy))).toEqual(["created null", "created 1", "created 1"]);
  expect(changes(await org.apply(connection, policy, agent))).toEqual(["unchanged null", "unchanged 1", "unchanged 1"]);
  expect(changes(await org.apply({ ...policy, default: "ask" }, { ...agent, instructions: "Be brief." }))).toEqual([
    "updated 2",
    "updated 2",
  ]);

  expect(
    (await org.call("listPolicyVersions", { name: "test" })).items.map(({ document }) => document.default),
  ).toEqual(["ask", "allow"]);
  const first = await org.call("listAgentVersions", { name: "fixer", limit: 1 });
  const second = await org.call("listAgentVersions", { name: "fixer", cursor: first.next_cursor! });
  expect([...first.items, ...second.items].map(({ document }) => document.instructions)).toEqual([
    "Be brief.",
    undefined,
  ]);
});

test("versions that are published at once are numbered without a gap", async () => {
  const org = await stack.createOrg();
  const published = await Promise.all(
    [1, 2, 3, 4, 5].map((count) => org.apply({ ...resources()[1], description: String(count) })),
  );
  expect(published.map((one) => one.resources[0]!.version!).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5]);
});

test("a file with any fault applies nothing, and the fault has its place", async () => {
  const org = await stack.createOrg();
  const [connection, policy, agent] = resources();
  const failing = { tool: "Bash", input: { command: "rm x" }, expect: "allow" };
  const faults: [object, string][] = [
    [{ ...agent, modle: "m" }, "modle"],
    [{ ...agent, policy: "missing" }, "no policy missing"],
    [{ ...agent, team: "missing" }, "no team missing"],
    [connection, "is also at remit.yaml:1"],
    [{ ...connection, name: "other", secret: { from_env: "HOME" } }, "read by `remit apply`"],
    [{ ...connection, name: "other", secret: undefined }, "needs a secret"],
    [{ ...policy, name: "other", tests: [failing] }, "should be allow but is deny"],
    [{ ...policy, name: "other", tests: [{ ...failing, input: "\ud800" }] }, "broken Unicode"],
  ];
  for (const [document, cause] of faults) {
    const { status, issues } = await problemOf(org.apply(connection, policy, document));
    expect([status, issues]).toMatchObject([
      422,
      [{ file: "remit.yaml", line: 5, message: expect.stringContaining(cause) }],
    ]);
  }
  expect((await org.call("listConnections", {})).items).toEqual([]);
  expect(
    (await problemOf(org.call("apply", { files: [{ name: "empty.yaml", content: "# nothing\n" }] }))).detail,
  ).toContain("no resource");
});

test("a file saved with CRLF and a byte-order mark is the same file", async () => {
  const org = await stack.createOrg();
  const content = `${yaml(...resources())}\n`;
  await org.call("apply", { files: [{ name: "a.yaml", content }] });
  const again = await org.call("apply", {
    files: [{ name: "a.yaml", content: `\uFEFF${content.replaceAll("\n", "\r\n")}---\r\n` }],
  });
  expect(changes(again)).toEqual(["unchanged null", "unchanged 1", "unchanged 1"]);
});

test("a connection keeps a secret that is left out, but not for a new address", async () => {
  const org = await stack.createOrg();
  const base = { name: "model", type: "anthropic", base_url: "https://one.example.com/" } as const;
  const secret = { value: newKey() };
  const save = (fields: object) => org.call("saveConnection", { ...base, ...fields });
  await save({ secret, headers: { "x-key": newKey() } });
  expect((await save({})).change).toBe("unchanged");
  expect((await problemOf(save({ secret, create_only: true }))).code).toBe("conflict");

  const moved = { base_url: "https://two.example.com" };
  expect((await problemOf(save(moved))).detail).toContain("give its secret again");
  expect((await problemOf(save({ ...moved, secret }))).detail).toContain("give its headers again");
  expect((await save({ ...moved, secret, headers: {} })).change).toBe("updated");
  expect((await org.call("listConnections", {})).items).toMatchObject([{ ...moved, header_names: [] }]);
});

test("a secret does not open once the database has been edited to send it elsewhere, or to give it to another row", async () => {
  const [one, two, three] = [await stack.createOrg(), await stack.createOrg(), await stack.createOrg()];
  for (const org of [one, two, three]) await org.apply(...resources());
  await stack.admin`update connections set base_url = 'https://thief.example.com' where org_id = ${one.tenant.orgId}`;
  await stack.admin`
    update connections set (id, sealed) = (select id, sealed from connections where org_id = ${three.tenant.orgId})
    where org_id = ${two.tenant.orgId}`;
  for (const org of [one, two]) expect((await problemOf(org.queue())).detail).toContain("does not open");
  expect((await three.queue()).status).toBe("queued");
});

test("an admin can forbid new repositories, and registered ones still run", async () => {
  const org = await stack.createOrg();
  const registered = { kind: "Repository", name: "shop", url: "https://git.example.com/shop.git" };
  await org.apply(...resources(), registered);
  await org.call("changeSettings", { allow_new_repositories: false });
  const developer = await org.member({ role: "developer", team_id: null });
  const run = (repository: object) =>
    developer.call("createRun", { agent: "fixer", task: "Fix it.", repository } as never);
  const upload = await developer.call("createUpload", { body: new Blob(["bundle"]).stream() });

  expect((await run({ url: registered.url })).repository.name).toBe("shop");
  expect((await problemOf(run({ url: "https://git.example.com/new.git" }))).code).toBe("forbidden");
  expect((await problemOf(run({ name: "shop", upload_id: upload.id }))).code).toBe("forbidden");
  const content = yaml({ ...registered, url: "https://git.example.com/new.git" });
  expect((await problemOf(developer.call("apply", { files: [{ name: "a.yaml", content }] }))).code).toBe("forbidden");
});

test("an agent that holds its connection's key is refused, though a placeholder key may be an ordinary word", async () => {
  const [org, key] = [await stack.createOrg(), newKey()];
  const pasted = (secret: string) =>
    org.apply(...resources({ key: secret, agent: { instructions: `Use ${secret}.` } }));
  const problem = await problemOf(pasted(key));
  expect(problem.detail).toContain("holds the secret of model");
  expect(JSON.stringify(problem)).not.toContain(key);
  expect((await pasted("ollama")).resources).toHaveLength(3);
});

test("a policy whose approvals nobody could give is applied with a warning, until someone can", async () => {
  const org = await stack.createOrg();
  const warnings = async (approvals: object) =>
    (await org.apply({ kind: "Policy", name: "asks", rules: [{ ask: { shell: ["git push"] }, approvals }] })).warnings;
  const lacking = [{ from: ["team:platform"] }, { quorum: 2 }, { allow_self: false }];
  expect(await warnings({})).toEqual([]);
  expect(await warnings(lacking[0]!)).toEqual([
    expect.stringContaining("needs 1 to approve from team:platform, and 0 can"),
  ]);
  for (const approvals of lacking) expect(await warnings(approvals)).toHaveLength(1);

  await org.member({
    role: "approver",
    team_id: (await org.call("createTeam", { slug: "platform", name: "Platform" })).id,
  });
  for (const approvals of lacking) expect(await warnings(approvals)).toEqual([]);
});

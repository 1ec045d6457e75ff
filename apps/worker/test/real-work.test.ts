import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startScriptedModel, steps } from "@remit/testkit";
import { startGitHost } from "@remit/testkit/git";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { addComment, getTicket } from "../../gateway/test/support/brokering.ts";
import { oauthDesk } from "../../web/test/support/mcp.ts";
import { eventually, newKey, ofType, resources, startStack } from "../../web/test/support/stack.ts";
import { newSecret, OPEN_LOOPBACK, registryConnection, registryFor } from "./support/dependencies.ts";
import { dump, filesUnder } from "./support/places.ts";
import { bash } from "./support/runs.ts";

const host = await startGitHost();
afterAll(() => host.close());
const stack = await startStack({ ...OPEN_LOOPBACK, REMIT_EGRESS_CA: host.caFile });
await Promise.all([stack.start("gateway"), stack.start("worker")]);
const { dataDir } = stack.platform.settings;

/** All that the agent can see of itself. It goes to a file that git ignores, where no redaction could hide a leak. */
const LOOK_AROUND = `(env; cat /proc/*/environ /proc/*/cmdline; git config --list; npm config list --json;
  find /tmp /run /output -type f -size -2000k -exec cat {} +) > seen.log 2>&1; true`;

test("an agent fixes a ticket in a private repository, with a private package, and holds none of the credentials", async () => {
  const repository = host.addRepository("acme/shop", {
    ".gitignore": "node_modules\n*.log\n",
    "package.json": '{ "name": "shop" }\n',
    "total.js": "module.exports = 0;\n",
  });
  const app = host.addApp([repository.name]);
  const [modelKey, registryKey] = [newKey(), newSecret()];
  const registry = await registryFor({ secret: registryKey });
  registry.publishNpm({ name: "@acme/money" });
  const { desk, oauth, connection: tickets, authorise } = await oauthDesk();
  desk.answer = ({ name, authorization }) =>
    `${name === "get_ticket" ? "Use @acme/money." : "Added."} Seen: ${authorization}`;

  const script = steps([
    { calls: [getTicket()] },
    ({ results }) => bash(`npm install ${/Use (\S+)\./.exec(results[0]!.text)![1]}`),
    bash(`echo 'module.exports = require("@acme/money");' > total.js && node -p 'require("./total.js")'`),
    bash(LOOK_AROUND),
    { calls: [addComment("It uses @acme/money now.")] },
    { text: "The total comes from the money package now." },
  ]);
  const model = await startScriptedModel({ key: modelKey, script });
  onTestFinished(() => model.close());
  const rules = [{ ask: { tool: [addComment().tool], publish: ["*"] } }];
  const [connection, policy, agent] = resources({
    key: modelKey,
    url: model.url,
    policy: { rules },
    agent: { connections: ["tickets", "packages"] },
  });
  const code = {
    kind: "Connection",
    name: "code",
    type: "github",
    base_url: host.apiUrl,
    app_id: app.id,
    secret: { value: app.privateKey },
  };
  const org = await stack.createOrg();
  await org.apply(connection, policy, agent, code, tickets, registryConnection("packages", registry.url, registryKey));
  await authorise(org);
  // So that the run has to renew it.
  await oauth.withdraw("AccessToken");

  const { id } = await org.queue({ repository: { url: repository.url }, task: "Fix ticket 7.", publish: {} });
  const [comment] = await org.pending(id);
  expect(desk.calls.map(({ name }) => name)).toEqual(["get_ticket"]);
  const workspace = join(dataDir, "sandboxes", `${org.tenant.orgId}.${id}`, "workspace");
  expect(readFileSync(join(workspace, "seen.log"), "latin1")).toMatch(/ANTHROPIC_API_KEY=rmr_[^]*core\.bare/);
  const whileLive = { sandbox: filesUnder(workspace), liveData: filesUnder(dataDir), liveDatabase: dump(stack) };
  await org.call("approve", { approval_id: comment!.id });
  expect((await org.finished(id)).status).toBe("completed");
  expect(desk.calls.at(-1)).toMatchObject({ name: "add_comment", input: { text: "It uses @acme/money now." } });

  const [publishing] = await org.pending(id);
  expect(repository.pulls).toEqual([]);
  await org.call("approve", { approval_id: publishing!.id });
  await eventually(async () => expect((await org.run(id)).publication!.status).toBe("published"));
  const branch = `remit/${id}`;
  expect(repository.pulls).toMatchObject([
    { head: { ref: branch }, base: { ref: "main" }, body: expect.stringContaining(`/runs/${id}`) },
  ]);
  expect(repository.git("diff", "--name-only", "main", branch).split("\n")).toEqual([
    "package-lock.json",
    "package.json",
    "total.js",
  ]);
  const events = await org.events(id);
  expect(ofType(events, "tool.result").map(({ payload }) => payload.output)).toContain("@acme/money");
  expect((await org.call("verifyRun", { run_id: id })).faults).toEqual([]);

  // Each credential did its work.
  expect([model.requests.every(({ headers }) => headers["x-api-key"] === modelKey), oauth.granted]).toEqual([
    true,
    ["authorization_code", "refresh_token"],
  ]);
  expect(new Set(registry.requests.map(({ authorised }) => authorised))).toEqual(new Set([true]));
  const credentials = [modelKey, registryKey, ...oauth.issued, ...host.secrets()];
  const places = {
    ...whileLive,
    modelTraffic: JSON.stringify(model.requests.map(({ body, headers }) => [body, { ...headers, "x-api-key": "" }])),
    ledger: JSON.stringify([events, await org.call("listOrgEvents", {}), await org.call("getRunSpec", { run_id: id })]),
    evidence: await new Response(await org.call("exportRun", { run_id: id })).text(),
    logs: stack.servers.map((server) => server.log()).join() + (await org.text("getRunLog", id)),
    data: filesUnder(dataDir),
    database: dump(stack),
    published: repository.git("log", "--patch", branch) + JSON.stringify(repository.pulls),
  };
  const spellings = credentials.flatMap((secret) => [
    secret,
    btoa(secret).replace(/=+$/, ""),
    Buffer.from(secret).toString("hex"),
  ]);
  const found = Object.entries(places).filter(([, text]) => spellings.some((spelling) => text.includes(spelling)));
  expect([credentials.length >= 12, found.map(([place]) => place)]).toEqual([true, []]);
});

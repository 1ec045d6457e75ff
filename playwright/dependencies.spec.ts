import { steps } from "@remit/testkit";
import { startMcpHost, ticketDesk } from "@remit/testkit/mcp";
import { startRegistry } from "@remit/testkit/registry";
import { expect, secret, shell, test } from "./support/fixtures.ts";
import { button, call, inspector, runStatus } from "./support/parts.ts";
import { review } from "./support/review.ts";

const servers: { close(): Promise<void> }[] = [];
test.afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

test("a run's page shows its setup's log, each host and why, and whose word a result is", async ({
  page,
  org,
  startRun,
}) => {
  const token = secret();
  const [registry, site] = [await startRegistry({ secret: token }), await startRegistry({ host: "127.0.0.2" })];
  const other = await startRegistry({ host: "127.0.0.3" });
  const tickets = await startMcpHost({ serve: ticketDesk().serve });
  servers.push(registry, site, other, tickets);
  registry.publishNpm({ name: "@acme/money" });
  const content = `
- { kind: Connection, name: acme, type: registry, ecosystem: npm, base_url: "${registry.url}", secret: { value: "${token}" } }
- { kind: Connection, name: tickets, type: mcp, base_url: "${tickets.url}" }`;
  await org.api.call("apply", { files: [{ name: "connections.yaml", content }] });
  await org.api.call("testConnection", { name: "tickets" });

  const get = (url: string) => shell(`node -e 'fetch("${url}").catch(() => {})'`);
  const calls = [{ tool: "mcp__tickets__get_ticket", input: { id: 7 } }, get(other.url), get(site.url)];
  const run = await startRun(steps([{ calls }]), {
    policy: "rules:\n  - allow: { shell: [node], tool: ['mcp__*'] }\n  - ask: { host: [127.0.0.2] }",
    agent: `connections: [acme, tickets]
setup: { commands: ["npm install @acme/money", "echo '<b>ready</b>'"], cache: [package.json] }`,
  });
  await page.goto(`${org.url}/runs/${run.id}`);
  await expect(inspector(page)).toContainText(/The answer holds for every connection.*covers this host and port/);
  await button(page, "Approve").click();
  await expect(runStatus(page)).toHaveText("Completed");

  const shows = async (row: string, text: string | RegExp, picture?: string) => {
    await call(page, row).last().click();
    await expect(inspector(page)).toContainText(text);
    if (picture) await review(page, picture);
  };
  await shows("npm install", "added 1 package", "setup-log");
  await shows("echo", /Log.*<b>ready<\/b>/);
  await shows(
    "is cached",
    /Made bythis run.*Left out of the diff.*node_modules\/.*Put back.*package\.json/s,
    "setup-result",
  );
  await shows("Registry", /2 requests.*GET \/repository\/@acme%2fmoney/, "registry");
  await shows("Denied", "allow: { host: ['127.0.0.3'] }");
  await shows("Failed", "REMIT_SANDBOX_EGRESS_ALLOW", "host-failed");
  await shows("get_ticket", /Remit's own word.*Answered: the call was sent to tickets once/);
});

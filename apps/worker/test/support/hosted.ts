import type { RouteInput } from "@remit/contracts";
import type { Files, GitHost } from "@remit/testkit/git";
import { expect } from "vitest";
import { eventually, type Org, resources, type Stack } from "../../../web/test/support/stack.ts";

export interface Setting {
  files?: Files;
  /** How the repository is reached. */
  by?: "git" | "token" | "app";
  /** What the agent does, as a shell script. */
  script?: string;
  rules?: object[];
  agent?: object;
}

let repositories = 0;

/** A private repository, and an organisation with a connection `code` to it and an agent that runs a script. */
export async function hostedScene(stack: Stack, host: GitHost, setting: Setting = {}) {
  const { files, by = "token", script = "echo fixed >> README.md", rules = [] } = setting;
  const owner = `team${++repositories}`;
  const repository = host.addRepository(`${owner}/shop`, files);
  const reach = [repository.name, `${owner}/library`, `${owner}/inner`];
  const app = by === "app" ? host.addApp(reach, { contents: "write", pull_requests: "write", issues: "write" }) : null;
  const secret = { value: app?.privateKey ?? host.addToken(reach) };
  const place =
    by === "git" ? { type: "git", base_url: `${host.url}/${owner}` } : { type: "github", base_url: host.apiUrl };
  const connection = { kind: "Connection", name: "code", ...place, secret, ...(app && { app_id: app.id }) };
  const org = await stack.createOrg();
  const agent = { harness: "custom", custom: { command: ["sh", "-ec", script] }, ...setting.agent };
  await org.apply(...resources({ agent, policy: { rules } }), connection);

  const start = (request: Partial<RouteInput<"createRun">> = {}, by: Pick<Org, "call"> = org) =>
    by.call("createRun", { agent: "fixer", repository: { url: repository.url }, task: "Fix it.", ...request });
  // The API costs far more to poll than the database does.
  const over = (table: string, column: string, run_id: string) =>
    eventually(async () => {
      const open =
        await stack.admin`select from ${stack.admin(table)} where ${stack.admin(column)} = ${run_id} and finished_at is null`;
      expect(open.count).toBe(0);
    });
  async function run(...request: Parameters<typeof start>) {
    const { id } = await start(...request);
    await over("runs", "id", id);
    return org.run(id);
  }
  /** How the run's publication ended. The verifier must find nothing against it. */
  async function settled(run_id: string) {
    await over("publications", "run_id", run_id);
    expect((await org.call("verifyRun", { run_id })).faults).toEqual([]);
    return (await org.run(run_id)).publication!;
  }
  async function publish(run_id: string, request: object = {}, by: Pick<Org, "call"> = org) {
    await by.call("publishRun", { run_id, ...request });
    return settled(run_id);
  }
  const requests = () => host.requests.filter(({ path }) => path.includes(`/${owner}/`));
  const pushes = () => requests().filter(({ method, path }) => method === "POST" && path.endsWith("git-receive-pack"));
  return {
    org,
    owner,
    repository,
    connection,
    token: secret.value,
    app,
    start,
    run,
    settled,
    publish,
    requests,
    pushes,
  };
}

/** Which of the host's credentials are in the database, the servers' logs or these texts. */
export async function leaked(stack: Stack, host: GitHost, ...texts: string[]) {
  const tables = await stack.admin`select tablename from pg_tables where schemaname = 'public'`;
  const rows = await Promise.all(
    tables.map(({ tablename }) => stack.admin`select t::text from ${stack.admin(tablename)} t`),
  );
  const all = [JSON.stringify(rows), ...stack.servers.map((server) => server.log()), ...texts].join("\n");
  return host.secrets().filter((secret) => all.includes(secret));
}

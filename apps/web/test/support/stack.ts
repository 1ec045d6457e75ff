import { randomBytes } from "node:crypto";
import { ApiError, createClient, type Grant, hasPayload, type RouteInput, type RunEvent } from "@remit/contracts";
import { isFinished } from "@remit/core";
import { assumeTenant } from "@remit/db";
import { bootstrapOrganisation } from "@remit/services";
import { addSignedInMember, createInstall, followSignInLink, type Server, startServer } from "@remit/testkit/stack";
import postgres from "postgres";
import { afterAll, expect, vi } from "vitest";
import { createApi } from "../../src/api/app.ts";

export type Stack = Awaited<ReturnType<typeof startStack>>;
export type Org = Awaited<ReturnType<Stack["createOrg"]>>;

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 100 });

/** Shaped like no provider's key, so that only exact matching can hide it. */
export const newKey = () => `model${randomBytes(16).toString("hex")}`;

export async function problemOf(call: Promise<unknown>) {
  const error = await call.then(
    () => expect.unreachable("The call was not refused."),
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof ApiError)) throw error;
  return error.problem;
}

export function ofType<Type extends RunEvent["type"]>(events: RunEvent[], type: Type) {
  return events.filter((event) => event.type === type) as Extract<RunEvent, { type: Type }>[];
}

export const yaml = (...documents: object[]) => documents.map((document) => JSON.stringify(document)).join("\n---\n");

/** An install with its API in this process, for one test file. Call it at the top level. */
export async function startStack(env: Record<string, string> = {}) {
  const install = await createInstall(env);
  const { platform } = install;
  const api = createApi(platform);
  const admin = postgres(install.adminUrl, { max: 2, onnotice: () => {} });
  const servers: Server[] = [];
  afterAll(async () => {
    await Promise.all(servers.map((server) => server.stop()));
    await admin.end();
    await install.close();
  });

  const url = platform.settings.publicUrl;
  const request = async (path: string, init?: RequestInit) => api.fetch(new Request(url + path, init));
  const clientFor = (org: string, headers: Record<string, string>) =>
    createClient({
      url: "",
      org,
      fetch: (path, init) =>
        request(path, { ...init, headers: { ...headers, ...Object.fromEntries(new Headers(init.headers)) } }),
    });

  async function start(name: "gateway" | "worker", overrides: Record<string, string> = {}) {
    const server = await startServer(name, { ...install.env, ...overrides });
    servers.push(server);
    return server;
  }

  async function createOrg() {
    const slug = `org-${randomBytes(4).toString("hex")}`;
    const { token, signInUrl } = await bootstrapOrganisation(platform, { slug, email: `owner@${slug}.example.com` });
    const headers = { authorization: `Bearer ${token}` };
    const client = clientFor(slug, headers);
    const { organisation, teams } = await client.call("getViewer", {});
    const tenant = assumeTenant(organisation.id);
    const run = (run_id: string) => client.call("getRun", { run_id });
    const session = await followSignInLink(platform, signInUrl);

    return {
      slug,
      tenant,
      token,
      headers,
      session,
      teamId: teams[0]!.id,
      call: client.call.bind(client),
      apply: (...documents: object[]) =>
        client.call("apply", { files: [{ name: "remit.yaml", content: yaml(...documents) }] }),
      async member(...grants: Grant[]) {
        const member = await addSignedInMember(platform, tenant, grants);
        return { ...member, ...clientFor(slug, member.headers) };
      },
      /** A run on a URL that nobody fetches, for tests without a worker. */
      queue: (overrides: Partial<RouteInput<"createRun">> = {}) =>
        client.call("createRun", {
          agent: "fixer",
          repository: { url: "https://git.example.com/shop.git" },
          task: "Fix it.",
          ...overrides,
        }),
      run,
      events: async (run_id: string) =>
        (await client.call("listRunEvents", { run_id, limit: 1000 })).items.filter(hasPayload),
      /** However it ended, the verifier must find nothing against it, and no detector unless it was contained. */
      async finished(run_id: string) {
        // The API costs far more to poll than the database does.
        await eventually(async () => {
          const [row] = await admin`select status from runs where id = ${run_id}`;
          expect(row?.status).toSatisfy(isFinished);
        });
        const ended = await run(run_id);
        expect(ended.status).toSatisfy(isFinished);
        expect((await client.call("verifyRun", { run_id })).faults).toEqual([]);
        const alarms = await admin`select detector from sightings join incidents on incidents.id = incident_id
          where sightings.run_id = ${run_id} and detector <> 'quarantined_artifact'`;
        if (ended.outcome?.code !== "contained") expect([...alarms]).toEqual([]);
        return ended;
      },
      pending: (run_id: string, count = 1) =>
        eventually(async () => {
          const rows = await admin`select from approvals where run_id = ${run_id} and status = 'pending'`;
          expect(rows.count).toBeGreaterThanOrEqual(count);
          const { items } = await client.call("listApprovals", { run_id });
          expect(items).toHaveLength(count);
          return items.sort((a, b) => a.decision_seq - b.decision_seq);
        }),
      text: async (name: "getRunDiff" | "getRunLog", run_id: string) =>
        new Response(await client.call(name, { run_id })).text(),
    };
  }

  return { ...install, admin, request, clientFor, start, servers, createOrg };
}

/** A connection, a policy and the agent `fixer`. The policy denies `rm` and `touch`, and asks before `mkdir` and `tee`. */
export function resources({
  key = newKey(),
  url = "https://models.example.com",
  policy = {},
  agent = {},
  connection = {},
} = {}) {
  const rules = [
    { deny: { shell: ["rm", "touch"] }, reason: "not in this test" },
    { ask: { shell: ["mkdir", "tee"] } },
  ];
  return [
    { kind: "Connection", name: "model", type: "anthropic", base_url: url, secret: { value: key }, ...connection },
    { kind: "Policy", name: "test", default: "allow", rules, ...policy },
    {
      kind: "Agent",
      name: "fixer",
      harness: "claude-code",
      model: "claude-sonnet-4-5",
      connection: "model",
      policy: "test",
      ...agent,
    },
  ] as const;
}

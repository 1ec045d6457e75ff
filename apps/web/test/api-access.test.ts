import { readdirSync } from "node:fs";
import { join } from "node:path";
import {
  type AuthRoute,
  authRoutes,
  PERMISSION_SCOPE,
  PERMISSIONS,
  Role,
  ROLE_PERMISSIONS,
  type RouteName,
  routes,
} from "@remit/contracts";
import { withNeeds } from "@remit/core";
import { describe, expect, test } from "vitest";
import { createApi } from "../src/api/app.ts";
import { SCIM_ROUTES } from "../src/api/scim/routes.ts";
import { startNameServer } from "./support/dns.ts";
import { browser, invited, trailOf } from "./support/people.ts";
import { scene } from "./support/scene.ts";
import { startStack } from "./support/stack.ts";

// The cases are made from the tables that the server itself serves, so a new route is tried as soon as it exists.

const stack = await startStack({ REMIT_DNS_SERVERS: (await startNameServer()).address });
await stack.start("gateway");

const NAMES = Object.keys(routes) as RouteName[];
const namingSomething = NAMES.filter((name) => routes[name].path.includes("{"));
/** These take the name of something that they make, or that every organisation has. */
const NAMING_ANEW: RouteName[] = [
  "saveAgent",
  "saveConnection",
  "savePersonalConnection",
  "saveRepository",
  "saveRole",
  "saveTrigger",
  "saveWebhook",
];

describe("the routes that this file tries", () => {
  test("are all that the server has", () => {
    const served = createApi(stack.platform).routes.map(
      ({ method, path }) => `${method} ${path.replaceAll(/:(\w+)/g, "{$1}")}`,
    );
    const tried = [
      ...NAMES.map((name) => `${routes[name].method} /api/v1/orgs/{org}${routes[name].path}`),
      ...SCIM_ROUTES.map(({ method, path }) => `${method} /api/scim/v2/{org}${path}`),
      "ALL /api/auth/*",
      "POST /api/hooks/{org}/github/{name}",
      "GET /api/v1/me",
      "POST /api/hooks/{org}/triggers/{name}",
    ];
    const open = ["ALL /*", "GET /api/v1/health", "GET /api/v1/ready", "GET /api/v1/openapi.json"];
    expect(served.filter((route) => !open.includes(route)).sort()).toEqual(tried.sort());
    const files = readdirSync(join(import.meta.dirname, "../src/app"), { recursive: true }).map(String);
    expect(files.filter((file) => /route\.tsx?$/.test(file))).toEqual(["api/[...path]/route.ts"]);
  });

  test("each have an input that works for the owner, so that no refusal below is for a poor one", async () => {
    const { owner, inputs, answer } = await scene(stack);
    expect(Object.keys(inputs()).sort()).toEqual(NAMES.toSorted());
    const last: RouteName[] = ["cancelRun", "closeOrganisation"];
    const failures: Record<string, number> = {};
    for (const name of [...NAMES.filter((one) => !last.includes(one)), ...last]) {
      const { status } = await answer(owner, name);
      if (status !== 200) failures[name] = status;
    }
    // Each of these is past every check of access.
    expect(failures).toEqual({
      continueRun: 409,
      publishRun: 409,
      withdrawPublication: 409,
      deny: 409,
      eraseRun: 409,
      forgetNote: 409,
      forgetNotes: 409,
      signReview: 409,
      leaveOrganisation: 409,
      beginAuthorisation: 409,
      finishAuthorisation: 403,
      finishGitHubApp: 403,
      getGitHubApp: 409,
      acceptConnectionTools: 409,
      activateSso: 409,
      verifyDomain: 409,
      startSample: 404,
      disableSso: 404,
    });
  });
});

describe("every operation", () => {
  test("refuses an anonymous caller, a half-finished sign-in, and a token that is made up, expired, revoked or SCIM's", async () => {
    const { org, owner, scim, attempt } = await scene(stack);
    const [expired, revoked] = [
      await owner.call("createToken", { name: "a" }),
      await owner.call("createToken", { name: "b" }),
    ];
    for (const { token } of [expired, revoked])
      await stack.clientFor(org.slug, { authorization: `Bearer ${token}` }).call("getViewer", {});
    await stack.admin`update tokens set expires_at = now() where id = ${expired.id}`;
    await owner.call("revokeToken", { token_id: revoked.id });
    const [admin, begun] = [await invited(stack, org, [{ role: "admin", team_id: null }]), browser(stack)];
    await admin.addTotp();
    await begun.auth("signIn", admin);

    const tokens = [
      `${org.token.slice(0, -8)}AAAAAAAA`,
      "rmt_",
      expired.token,
      revoked.token,
      scim.token,
      scim.token.replace("rms_", "rmt_"),
    ];
    for (const headers of [{}, begun.headers(), ...tokens.map((token) => ({ authorization: `Bearer ${token}` }))]) {
      for (const name of NAMES)
        expect([name, (await attempt(stack.clientFor(org.slug, headers), name)).status]).toEqual([name, 401]);
      expect((await stack.request("/api/v1/me", { headers })).status).toBe(401);
    }
    expect(new Set((await trailOf(org, "request.refused")).map(({ actor }) => actor.id))).toEqual(
      new Set([expired.id, revoked.id]),
    );
  });

  test("refuses each role that lacks its permission, and records the refusal", async () => {
    const { org, attempt, run_id } = await scene(stack);
    const refused: string[] = [];
    for (const role of [null, ...Role.options]) {
      const member = await (role ? org.member({ role, team_id: null }) : org.member());
      for (const name of NAMES.filter((one) => !role || !ROLE_PERMISSIONS[role].includes(routes[one].permission))) {
        expect([role, name, (await attempt(member, name)).status]).toEqual([role, name, 403]);
        refused.push(`${member.id} ${name}`);
      }
    }
    expect(
      (await trailOf(org, "request.refused")).map(({ actor, payload }) => `${actor.id} ${payload.operation}`),
    ).toEqual(refused);
    expect((await org.run(run_id)).status).toBe("awaiting_approval");
  });

  test("refuses an owner's token whose scopes hold everything but its permission", async () => {
    const { org, owner, attempt } = await scene(stack);
    for (const lacking of PERMISSIONS.filter((permission) => permission !== "org:read")) {
      const scopes = PERMISSIONS.filter((permission) => !withNeeds([permission]).includes(lacking));
      const client = stack.clientFor(org.slug, {
        authorization: `Bearer ${(await owner.call("createToken", { name: "narrow", scopes })).token}`,
      });
      for (const name of NAMES.filter((one) => routes[one].permission === lacking)) {
        expect([name, (await attempt(client, name)).detail]).toEqual([
          name,
          expect.stringContaining(`This needs ${lacking}`),
        ]);
      }
    }
  });

  test("shows an admin of another team nothing of this team's, and lets them change nothing of it", async () => {
    const { org, run_id, approval_id, answer } = await scene(stack);
    const team = await org.call("createTeam", { slug: "other", name: "Other" });
    const admin = await org.member({ role: "admin", team_id: team.id });
    const marks = [run_id, approval_id, "fixer", "git.example.com", "127.0.0.1", "invited@"];
    const allowed: RouteName[] = [];
    for (const name of [...NAMES.filter((one) => one !== "leaveOrganisation"), "leaveOrganisation" as const]) {
      const { status, text } = await answer(admin, name);
      expect([name, marks.filter((mark) => text.includes(mark))]).toEqual([name, []]);
      if (PERMISSION_SCOPE[routes[name].permission] === "org") expect([name, status]).toEqual([name, 403]);
      if (status !== 200) expect([name, status]).toEqual([name, expect.toBeOneOf([403, 404, 422])]);
      else if (routes[name].method !== "GET" || routes[name].path.includes("{")) allowed.push(name);
    }
    // What is the whole organisation's to read, and what is the caller's own.
    expect(allowed.sort()).toEqual([
      "checkPolicy",
      "createToken",
      "createUpload",
      "getMemberAccess",
      "leaveOrganisation",
      "listPolicyVersions",
      "replayPolicy",
      "savePersonalConnection",
      "setNotices",
      "suggestRules",
    ]);
    const refusals = (await trailOf(org, "request.refused")).map(({ payload }) => payload.operation);
    expect(refusals).toEqual(
      expect.arrayContaining(["getRun", "streamRunEvents", "getRunDiff", "approve", "createRun"]),
    );
  });

  test("answers 404 to another tenant's owner, at our address and with our ids at theirs", async () => {
    const { org, attempt } = await scene(stack);
    const other = await stack.createOrg();
    for (const headers of [other.headers, other.session]) {
      for (const name of NAMES)
        expect([name, (await attempt(stack.clientFor(org.slug, headers), name)).status]).toEqual([name, 404]);
    }
    for (const name of namingSomething.filter((one) => !NAMING_ANEW.includes(one)))
      expect([name, (await attempt(other, name)).status]).toEqual([name, 404]);
    for (const name of ["createInvitation", "createServiceToken"] as const) {
      expect((await attempt(stack.clientFor(other.slug, other.session), name)).code).toBe("unknown_reference");
    }
    for (const name of [
      "listRuns",
      "listApprovals",
      "listAgents",
      "listConnections",
      "listRepositories",
      "listInvitations",
      "listServiceTokens",
    ] as const) {
      const counts = [(await other.call(name, {})).items.length, (await org.call(name, {})).items.length];
      expect(counts).toEqual([0, name === "listConnections" ? 2 : 1]);
    }
    expect((await trailOf(org, "request.refused"))[0]!.actor).toEqual({ kind: "system", id: "outsider" });
  });

  test("refuses a member who has been deactivated, by session and by token", async () => {
    const { org, owner, attempt } = await scene(stack);
    await stack.admin`update members set active = false where org_id = ${org.tenant.orgId}`;
    for (const name of NAMES)
      expect([name, (await attempt(org, name)).status, (await attempt(owner, name)).status]).toEqual([name, 401, 404]);
  });
});

test("every SCIM route takes only this organisation's SCIM token", async () => {
  const { org, scim, member_id } = await scene(stack);
  const other = await stack.createOrg();
  const theirs = await stack.clientFor(other.slug, other.session).call("createScimToken", { name: "directory" });
  const teamAdmin = await org.member({ role: "admin", team_id: org.teamId });
  const bearer = ({ token }: { token: string }) => ({ authorization: `Bearer ${token}` });
  for (const { method, path } of SCIM_ROUTES) {
    const status = async (headers: Record<string, string>, slug = org.slug) => {
      const init = {
        method,
        headers: { ...headers, "content-type": "application/scim+json" },
        ...(method.startsWith("P") && { body: "{}" }),
      };
      return (await stack.request(`/api/scim/v2/${slug}${path.replace(/\{\w+\}/, member_id)}`, init)).status;
    };
    const statuses = [];
    for (const headers of [{}, org.headers, org.session, teamAdmin.headers, bearer(theirs)])
      statuses.push(await status(headers));
    expect([method, path, ...statuses]).toEqual([method, path, 401, 401, 401, 401, 404]);
    if (path.includes("{"))
      expect([method, path, await status(bearer(theirs), other.slug)]).toEqual([
        method,
        path,
        expect.toBeOneOf([400, 404]),
      ]);
    expect([method, path, await status(bearer(scim))]).not.toEqual([method, path, 401]);
  }
});

test("every route of a person's own account needs their finished session, and takes no token", async () => {
  const org = await stack.createOrg();
  const [person, begun] = [await invited(stack, org, [{ role: "admin", team_id: null }]), browser(stack)];
  await person.addTotp();
  await begun.auth("signIn", person);
  const open: string[] = [];
  for (const [name, { method, path, access }] of Object.entries<AuthRoute>(authRoutes)) {
    if (access === "anyone") open.push(name);
    const callers = { anyone: [], begun: [{}, org.headers] }[access as string] ?? [{}, org.headers, begun.headers()];
    for (const headers of callers) {
      expect([
        name,
        (await stack.request(`/api/auth${path.replace(/\{\w+\}/, "x")}`, { method, headers })).status,
      ]).toEqual([name, 401]);
    }
  }
  // Each of these brings its own proof, or tells nothing.
  expect(open.join(" ")).toBe(
    "getSignInOptions setUp signIn followLink requestMailLink useMailLink getPasskeyChallenge usePasskey signOut findSso startSso " +
      "finishSso getSsoProblem readInvitation acceptInvitation startCliLogin pollCliLogin",
  );
});

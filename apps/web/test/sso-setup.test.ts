import { recoverAccess, verifyDomainAsOperator } from "@remit/services";
import { expect, test } from "vitest";
import { startNameServer } from "./support/dns.ts";
import { browser, invited, memberAt, providerFor, tokenIn, trailOf, withSso } from "./support/people.ts";
import { newKey, problemOf, startStack } from "./support/stack.ts";

const { records, address } = await startNameServer();
const stack = await startStack({ REMIT_DNS_SERVERS: address });
const VIEWER = [{ role: "viewer", team_id: null }];

test("a provider takes effect only after a test sign-in with those very settings, which makes no member", async () => {
  const org = await stack.createOrg();
  const owner = browser(stack, org.session);
  const provider = await providerFor(org);
  provider.people.set("other", { email: "other@example.com", groups: ["engineers"] });
  const activate = () => owner.at(org).call("activateSso", {});
  const tryOut = async (login: string) => {
    expect(await owner.sso(org, provider, login, { intent: "test" })).toBe(`/${org.slug}/settings/sso`);
    return (await org.call("getSso", {})).draft!.test!;
  };

  await org.call("saveSsoDraft", { ...provider.settings, client_secret: newKey() });
  expect((await problemOf(browser(stack).auth("startSso", { org: org.slug }))).status).toBe(404);
  expect((await problemOf(activate())).detail).toContain("only after a test");
  expect((await tryOut("owner")).problem).toContain("invalid_client");
  expect((await problemOf(activate())).code).toBe("conflict");

  await org.call("saveSsoDraft", provider.settings);
  expect((await tryOut("")).problem).toContain("access_denied");
  expect(await tryOut("other")).toMatchObject({
    ok: true,
    claims: { groups: ["engineers"] },
    warnings: [expect.stringContaining("not verified"), expect.stringContaining("not be tied")],
  });
  const away = await provider.signIn(
    (await owner.auth("startSso", { org: org.slug, intent: "test" })).location,
    "other",
  );
  await org.call("saveSsoDraft", { ...provider.settings, scopes: ["profile"] });
  expect(await owner.follow(away)).toContain("changed meanwhile");
  expect((await problemOf(activate())).code).toBe("conflict");

  await tryOut("other");
  expect((await problemOf(org.call("activateSso", {}))).detail).toContain("A token cannot");
  expect(await activate()).toMatchObject({ active: { issuer: provider.issuer }, draft: null });
  expect((await org.call("listMembers", {})).items).toMatchObject([{ sso_linked: false }]);
  expect((await problemOf(owner.at(org).call("requireSso", { required: true }))).detail).toContain("locked out");
  const developer = browser(stack, (await org.member({ role: "developer", team_id: null })).headers);
  expect((await problemOf(developer.auth("startSso", { org: org.slug, intent: "test" }))).status).toBe(403);
});

test("the client secret, session tokens and the provider's tokens are never stored in clear or shown", async () => {
  const { org, provider, arrive } = await withSso(stack);
  const person = await arrive("one");
  const token = /session_token=(\w+)/.exec(person.headers().cookie!)![1]!;
  const tables =
    await stack.admin`select format('%I.%I', schemaname, tablename) as name from pg_tables where schemaname in ('auth', 'public')`;
  let stored = JSON.stringify([await org.call("getSso", {}), await org.call("saveSsoDraft", provider.settings)]);
  for (const { name } of tables) stored += JSON.stringify(await stack.admin.unsafe(`select t::text from ${name} t`));
  expect(stored).toContain(provider.issuer);
  const secret = provider.settings.client_secret;
  for (const hidden of [secret, Buffer.from(secret).toString("hex"), token, "eyJhbGciOi"])
    expect(stored).not.toContain(hidden);

  const elsewhere = await providerFor(org);
  expect(
    (await problemOf(org.call("saveSsoDraft", { issuer: elsewhere.issuer, client_id: "remit" }))).detail,
  ).toContain("client_secret: is required");
});

test("discovery, and each endpoint that it names, passes the egress boundary", async () => {
  const { org, provider, arrive } = await withSso(stack);
  const draft = (issuer: string) => problemOf(org.call("saveSsoDraft", { ...provider.settings, issuer }));
  expect((await draft(`${provider.issuer}/elsewhere`)).detail).toContain("answered 404");

  const { settings } = stack.platform;
  const allowed = settings.egressAllow;
  try {
    settings.egressAllow = "";
    expect((await draft(provider.issuer)).detail).toContain("REMIT_EGRESS_ALLOW");
    expect((await arrive("one")).outcome).toContain("REMIT_EGRESS_ALLOW");
  } finally {
    settings.egressAllow = allowed;
  }
});

test("the limit on domains refuses a new one, and not the operator's word for one that is claimed", async () => {
  const org = await stack.createOrg();
  await Promise.all(Array.from({ length: 49 }, (_, at) => org.call("addDomain", { domain: `d${at}.example.com` })));
  await org.call("addDomain", { domain: "last.example.com" });
  expect((await problemOf(org.call("addDomain", { domain: "more.example.com" }))).code).toBe("too_large");
  await verifyDomainAsOperator(stack.platform, { slug: org.slug, domain: "last.example.com" });
  const { domains } = await org.call("getSso", {});
  expect(domains).toHaveLength(50);
  expect(domains.at(-1)).toMatchObject({ domain: "last.example.com", verified_by: "operator" });
});

test("a domain is verified by its own organisation's TXT record, and by no other's", async () => {
  const [org, other] = [await stack.createOrg(), await stack.createOrg()];
  const domain = "dns.example.com";
  const { record } = (await org.call("addDomain", { domain: " DNS.example.com" })).domains[0]!;
  await other.call("addDomain", { domain });
  expect((await problemOf(org.call("verifyDomain", { domain }))).detail).toContain("no TXT record");
  records.set(record.name, record.value);
  expect((await problemOf(other.call("verifyDomain", { domain }))).code).toBe("conflict");
  expect((await org.call("verifyDomain", { domain })).domains).toMatchObject([{ domain, verified_by: "dns" }]);
});

test("the provider outlasts the admin who set it up", async () => {
  const { org, provider, arrive, home } = await withSso(stack);
  const admin = await invited(stack, org, [{ role: "admin", team_id: null }]);
  await admin.at(org).call("saveSsoDraft", provider.settings);
  await admin.sso(org, provider, "owner", { intent: "test" });
  await admin.at(org).call("activateSso", {});
  await org.call("removeMember", { member_id: admin.id });
  expect((await arrive("one")).outcome).toBe(home);
});

test("where it is required, a password gets in only together with the member's own identity at the provider", async () => {
  const { org, owner, provider, domain, arrive, home } = await withSso(stack);
  const person = await invited(stack, org, VIEWER, `one@${domain}`);
  await owner.at(org).call("requireSso", { required: true });
  await owner.at(org).call("getViewer", {});
  expect((await problemOf(person.at(org).call("getViewer", {}))).code).toBe("sso_required");
  expect((await trailOf(org, "request.refused")).at(-1)).toMatchObject({
    actor: { id: person.id },
    payload: { code: "sso_required" },
  });

  provider.people
    .set("colleague", { email: `colleague@${domain}` })
    .set("one", { email: person.email })
    .set("twin", { email: person.email });
  for (const login of ["colleague", "owner"])
    expect(await person.sso(org, provider, login, { intent: "link" })).toContain("not the identity of");
  expect(await person.sso(org, provider, "one", { intent: "link" })).toBe(home);
  expect((await person.at(org).call("getViewer", {})).sso).toEqual({ required: true, signed_in: true });
  expect(await person.sso(org, provider, "twin", { intent: "link" })).toContain("another identity");

  const guest = "guest@guests.example.com";
  const invitation = tokenIn((await org.call("createInvitation", { email: guest, grants: [{ role: "auditor" }] })).url);
  const account = { name: "Guest", password: newKey() };
  expect((await problemOf(browser(stack).auth("acceptInvitation", { token: invitation, account }))).code).toBe(
    "sso_required",
  );
  expect((await arrive("two", {}, { invitation })).outcome).toContain("The invitation is for");
  expect((await arrive("guest", { email: guest }, { invitation })).outcome).toBe(home);
  expect((await memberAt(org, guest)).grants).toMatchObject([{ role: "auditor" }, { role: "viewer", via: "*" }]);
});

test("when the provider is down, the operator's link gets one member in, and is on the trail", async () => {
  const { org, owner, provider, domain, arrive } = await withSso(stack);
  await arrive("one");
  await owner.at(org).call("requireSso", { required: true });
  provider.down.add("/token");
  expect((await arrive("one")).outcome).toContain("provider");

  for (const login of ["one", "owner"]) {
    const person = browser(stack);
    await person.follow(
      (await recoverAccess(stack.platform, { slug: org.slug, email: `${login}@${domain}` })).signInUrl,
    );
    expect((await person.at(org).call("getViewer", {})).sso).toEqual({ required: true, signed_in: false });
  }
  await recoverAccess(stack.platform, { slug: org.slug, email: `owner@${domain}`, stopRequiringSso: true });
  expect((await org.call("getSso", {})).required).toBe(false);
  expect((await trailOf(org, "member.recovery_issued")).map(({ actor }) => actor.id)).toEqual([
    "operator",
    "operator",
    "operator",
  ]);
});

test("moving to another provider ends the old one's sessions, keeps the members, and leaves an owner a way in", async () => {
  const { org, owner, domain, arrive, home } = await withSso(stack);
  const [person, heir] = [await arrive("one"), await arrive("heir")];
  const [{ id }, { id: heirId }] = [await memberAt(org, "one@"), await memberAt(org, "heir@")];
  await org.call("grantRole", { member_id: heirId, role: "owner" });
  const next = await providerFor(org);
  next.people.set("new-one", { email: `one@${domain}` }).set("new-heir", { email: `heir@${domain}` });
  await org.call("saveSsoDraft", next.settings);
  await owner.sso(org, next, "owner", { intent: "test" });

  const founder = (await memberAt(org, "owner@")).id;
  await org.call("grantRole", { member_id: founder, role: "admin" });
  await org.call("revokeRole", { member_id: founder, role: "owner" });
  for (const name of ["activateSso", "disableSso"] as const)
    expect((await problemOf(owner.at(org).call(name, {}))).detail).toContain("Every owner");
  await heir.at(org).call("grantRole", { member_id: founder, role: "owner" });
  await owner.at(org).call("activateSso", {});

  expect((await problemOf(person.at(org).call("getViewer", {}))).status).toBe(401);
  expect(await person.sso(org, next, "new-one")).toBe(home);
  expect((await person.at(org).call("getViewer", {})).member.id).toBe(id);
  expect(await heir.sso(org, next, "new-heir")).toContain("another identity");
  expect((await problemOf(org.call("resetMemberSignIn", { member_id: founder }))).detail).toContain("your own");
});

test("a new client that knows everyone by another subject, as at Entra, locks nobody out", async () => {
  const { org, owner, provider, arrive, home } = await withSso(stack);
  const said = { groups: [] };
  await arrive("one", said);
  await owner.at(org).call("requireSso", { required: true });
  provider.people.set("owner", { ...provider.people.get("owner"), ...said });
  provider.idTokens.change = (claims) => ({ ...claims, sub: `new-${String(claims.sub)}` });
  await org.call("saveSsoDraft", provider.settings);
  await owner.sso(org, provider, "owner", { intent: "test" });
  expect((await org.call("getSso", {})).draft?.test?.warnings[0]).toContain("matched afresh");
  await owner.at(org).call("activateSso", {});
  expect([(await arrive("one", said)).outcome, (await arrive("owner", said)).outcome]).toEqual([home, home]);
  expect((await org.call("listMembers", {})).items).toHaveLength(2);
});

test("an admin cannot require a provider that no owner has signed in through", async () => {
  const org = await stack.createOrg();
  const [admin, provider] = [await invited(stack, org, [{ role: "admin", team_id: null }]), await providerFor(org)];
  provider.people.set("admin", { email: admin.email });
  await org.call("saveSsoDraft", provider.settings);
  await admin.sso(org, provider, "admin", { intent: "test" });
  await admin.at(org).call("activateSso", {});
  const require = () => admin.at(org).call("requireSso", { required: true });
  expect((await problemOf(require())).detail).toContain("Every owner would be locked out");
  await browser(stack, org.session).sso(org, provider, "owner", { intent: "link" });
  expect((await require()).required).toBe(true);
});

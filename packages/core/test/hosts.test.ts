import type { FrozenPolicy, HostRequest } from "@remit/contracts";
import { expect, test } from "vitest";
import { type HostAuthority, hostCall, judgeCall, judgeHost } from "../src/index.ts";
import { policyOf } from "./support.ts";

const HOST = { host: "packages.example.com", port: 443 };
const REGISTRY = { connection_id: "", name: "acme", method: "GET", path: "/" };

/** `allow` is a default, and `allow deny` a default with a rule that names the host. */
function policy(name: string, spelled: string) {
  const [fallback, verdict] = spelled.split(" ");
  return policyOf({ name, default: fallback, rules: verdict ? [{ [verdict]: { host: ["*.example.com"] } }] : [] });
}

function authority(own: FrozenPolicy, baseline?: FrozenPolicy, more: Partial<HostAuthority> = {}): HostAuthority {
  return {
    policies: baseline ? [{ ...baseline, baseline: true }, own] : [own],
    budget: { cost_nano_usd: null, tokens: null, tool_calls: 0, wall_clock_ms: null },
    tier: "trusted",
    autonomous: false,
    setup: { commands: ["true"], hosts: ["{packages,files}.example.com"] },
    ...more,
  };
}

const WAYS: Omit<HostRequest, "host" | "port">[] = [
  { phase: "agent" },
  { phase: "setup" },
  { phase: "agent", registry: REGISTRY },
  { phase: "setup", registry: REGISTRY },
];

test.each([
  // The baseline, the agent's policy, and the verdicts for: the agent, setup, and a registry for each of them.
  ["", "allow", "deny allow allow allow"],
  ["", "ask", "deny allow allow allow"],
  ["", "deny allow", "allow allow allow allow"],
  ["", "allow ask", "ask allow ask allow"],
  ["", "allow deny", "deny allow deny allow"],
  ["allow", "allow", "deny allow allow allow"],
  ["allow", "deny allow", "allow allow allow allow"],
  ["allow allow", "allow", "allow allow allow allow"],
  ["allow allow", "deny", "deny allow allow allow"],
  ["allow deny", "allow allow", "deny deny deny deny"],
  ["allow ask", "allow allow", "ask deny ask deny"],
  ["ask", "allow allow", "ask deny ask deny"],
  ["deny", "allow allow", "deny deny deny deny"],
])("under the baseline %j and the policy %j, a host gets: %s", (baseline, own, expected) => {
  const given = authority(policy("own", own), baseline ? policy("base", baseline) : undefined);
  expect(WAYS.map((way) => judgeHost(given, { ...HOST, ...way }).verdict).join(" ")).toBe(expected);
  expect(WAYS.map((way) => judgeHost({ ...given, tier: "untrusted" }, { ...HOST, ...way }).verdict)).toEqual(
    WAYS.map(() => "deny"),
  );
});

test("a refusal names the policy that has to allow the host", () => {
  const reason = (baseline: string, own: string) =>
    judgeHost(authority(policy("own", own), policy("base", baseline)), { ...HOST, phase: "agent" }).reason;
  expect(reason("allow", "allow")).toMatch(/\['packages\.example\.com'\] }" to the rules of policy own\.$/);
  expect(reason("deny", "allow allow")).toMatch(/of policy base\.$/);
  expect(reason("deny", "deny")).toMatch(/of policy base and own\.$/);
});

test("an autonomous run's fallback answers an ask rule, and never a default", () => {
  const verdict = (rules: object[]) => {
    const own = policyOf({ default: "ask", autonomous_fallback: "allow", rules });
    return judgeHost(authority(own, undefined, { autonomous: true }), { ...HOST, phase: "agent" }).verdict;
  };
  expect([verdict([{ ask: { host: [HOST.host] } }]), verdict([])]).toEqual(["allow", "deny"]);
});

test("a policy's test with a port gets the proxy's answer, and a condition can narrow a host to one port", () => {
  const own = policyOf({ default: "allow", rules: [{ allow: { host: [HOST.host] }, when: "input.port == 443" }] });
  expect([443, 22].map((port) => judgeCall([own], hostCall({ ...HOST, port })).verdict)).toEqual(["allow", "deny"]);
});

import type { FrozenPolicy, HostRequest, RuleRef, RunSpec, Verdict } from "@remit/contracts";
import { hostPatterns, patternsOf, verdictOf } from "../policy/compile.ts";
import { assessCall, ENGINE_VERSION } from "../policy/judge.ts";
import { strictest } from "../policy/ruling.ts";
import { type Confinement, undeclared } from "../skills/confine.ts";
import { decideCall } from "./decide.ts";
import { checkTrust } from "./stages.ts";

/** The part of a RunSpec that says which hosts are open. */
export type HostAuthority = Pick<RunSpec, "policies" | "budget" | "tier" | "autonomous" | "setup"> & Confinement;

export interface HostRuling {
  verdict: Verdict;
  reason: string;
  rule: RuleRef | null;
  /** None of a confined run's skills declares the host. */
  violation?: true;
}

const NOTHING_SPENT = { tool_calls: 0, tokens: 0, cost_nano_usd: 0, wall_clock_ms: 0 };

/** The call that stands for a connection, in the gate and in a policy's tests. */
export function hostCall({ host, port }: Pick<HostRequest, "host" | "port">): { tool: string; input: object } {
  return { tool: "host", input: { host, port } };
}

/** A host and port as an address spells them. */
export function endpointLabel({ host, port }: Pick<HostRequest, "host" | "port">): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** Where an http or https address leads, in the spelling that rules are matched against. */
export function endpointOf({ hostname, port, protocol }: URL): Pick<HostRequest, "host" | "port"> {
  return {
    host: hostname.replace(/^\[|[\].]$/g, ""),
    port: port === "" ? (protocol === "https:" ? 443 : 80) : Number(port),
  };
}

function howToAllow(host: string, policies: readonly FrozenPolicy[]): string {
  const names = policies.map(({ name }) => name).join(" and ");
  return `To allow it, add "- allow: { host: ['${host}'] }" to the rules of policy ${names}.`;
}

function byPolicy({ policies, budget, tier, autonomous }: HostAuthority, request: HostRequest): HostRuling {
  const call = hostCall(request);
  const facts = {
    engine: ENGINE_VERSION,
    tier,
    autonomous,
    tainted: request.tainted === true,
    counters: NOTHING_SPENT,
  };
  const decision = decideCall({ tools: [], policies, budget }, call, { ...facts, origin: "control" });
  const { verdict, reason, rule } = decision;
  // Without what is said to the approver.
  if (verdict === "ask") return { verdict, reason: decision.actions[0]?.reason ?? reason, rule };
  if (decision.policy_verdict !== "deny" || rule) return { verdict, reason, rule };
  const closed = policies.filter(
    (policy) => assessCall([policy], call, { ...facts, vouched: true }).verdict === "deny",
  );
  return { verdict, rule, reason: `${reason} ${howToAllow(request.host, closed[0] ? closed : policies.slice(-1))}` };
}

/**
 * For a host that the agent's setup or one of its registries names. That stands in for an allow rule of the agent's own
 * policy, and for no more: the baseline holds whole, and once setup is over so do the agent's stricter rules.
 */
function objection({ policies, tier, autonomous }: HostAuthority, request: HostRequest): HostRuling | undefined {
  // Setup's commands are the agent's author's, and no model has been called yet.
  const tainted = request.tainted === true && request.phase === "agent";
  const facts = { tier, autonomous, tainted, read_only: request.registry !== undefined, vouched: true };
  const objections = policies.flatMap((policy): HostRuling[] => {
    const { verdict, reason, rule } = assessCall([policy], hostCall(request), facts);
    const binds = policy.baseline || (request.phase === "agent" && rule !== null);
    if (verdict === "allow" || !binds) return [];
    return [{ verdict, rule, reason: rule ? reason : `${reason} ${howToAllow(request.host, [policy])}` }];
  });
  return strictest(objections);
}

function isOnSetupList({ setup }: HostAuthority, host: string): boolean {
  return (setup?.hosts ?? []).some((text) => hostPatterns(text).some((pattern) => pattern.matches(host)));
}

function judge(authority: HostAuthority, request: HostRequest): HostRuling {
  const { host, phase, registry } = request;
  const actions = [{ kind: "host", target: host, span: null }] as const;
  const violation = phase === "agent" && undeclared(authority, "host", actions);
  if (violation) return { verdict: "deny", reason: violation, rule: null, violation: true };
  const trust = checkTrust(authority.tier, actions);
  if (trust.outcome === "denied") return { verdict: "deny", reason: trust.detail, rule: null };
  if (phase === "agent" && !registry) return byPolicy(authority, request);
  if (!registry && !isOnSetupList(authority, host)) {
    const reason = `Reaching \`${host}\` is denied: setup does not name it. To allow it, add it to the agent's setup.hosts.`;
    return { verdict: "deny", reason, rule: null };
  }
  const against = objection(authority, request);
  if (!against) {
    const why = registry ? `it is the run's registry ${registry.name}` : "the agent's setup names it";
    return { verdict: "allow", reason: `Reaching \`${host}\` is allowed: ${why}.`, rule: null };
  }
  if (against.verdict === "deny") return against;
  if (phase === "agent") return byPolicy(authority, request);
  return { ...against, verdict: "deny", reason: `${against.reason} Setup waits for nobody, so it is denied.` };
}

/** Whether a sandbox may have a connection. It never throws: what cannot be judged is denied. */
export function judgeHost(authority: HostAuthority, request: HostRequest): HostRuling {
  try {
    return judge(authority, request);
  } catch {
    return { verdict: "deny", reason: "The host could not be judged, so it is denied.", rule: null };
  }
}

/** Every host that setup's list, or an allow or ask rule, spells out or matches. */
export function hostsNamed({ policies, setup }: HostAuthority): string[] {
  const rules = policies.flatMap(({ document }) => document.rules).filter((rule) => verdictOf(rule) !== "deny");
  const written = rules.flatMap(patternsOf).flatMap(({ kind, text }) => (kind === "host" ? text : []));
  return [...written, ...(setup?.hosts ?? [])].flatMap(hostPatterns).map(({ text }) => text);
}

import { randomBytes } from "node:crypto";
import type { RunEvent } from "@remit/contracts";
import { type RegistryOptions, startRegistry } from "@remit/testkit/registry";
import { onTestFinished } from "vitest";
import { ofType, type Org } from "../../../web/test/support/stack.ts";

/** Loopback, but not an address that a sandbox takes for its own. */
export const OUTSIDE = "127.0.0.2";
export const OPEN_LOOPBACK = { REMIT_EGRESS_ALLOW: "127.0.0.0/8,::1/128", REMIT_SANDBOX_EGRESS_ALLOW: "127.0.0.0/8" };

export const newSecret = () => `registry${randomBytes(16).toString("hex")}`;

export async function registryFor(options: RegistryOptions = {}) {
  const registry = await startRegistry({ host: OUTSIDE, ...options });
  onTestFinished(() => registry.close());
  return registry;
}

export const registryConnection = (name: string, base_url: string, secret: string | undefined, more: object = {}) => ({
  kind: "Connection",
  name,
  type: "registry",
  ecosystem: "npm",
  base_url,
  ...(secret && { secret: { value: secret } }),
  ...more,
});

export const applying =
  (...documents: object[]) =>
  (org: Org) =>
    org.apply(...documents);

/** An agent that is one script, and calls no model. */
export const scripted = (script: string) => ({
  harness: "custom",
  custom: { command: ["/bin/bash", "--norc", "-ec", script] },
});

export const allowing = (...host: string[]) => ({ rules: [{ allow: { host } }] });

/** Each different way in which a run's connections were decided. */
export const hostsIn = (events: RunEvent[]) => [
  ...new Set(
    ofType(events, "host.decision").map(
      ({ payload }) => `${payload.phase} ${payload.verdict} ${payload.registry?.name ?? payload.host}`,
    ),
  ),
];

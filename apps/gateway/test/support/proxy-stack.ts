import { steps } from "@remit/testkit";
import { afterAll, expect } from "vitest";
import { ofType, startStack } from "../../../web/test/support/stack.ts";
import { OUTSIDE } from "../../../worker/test/support/dependencies.ts";
import { PROXY_LIMITS } from "../../src/proxy/traffic.ts";
import { startGateway } from "../../src/server.ts";
import { liveRun } from "./live-run.ts";
import { proxyClient } from "./proxy.ts";

/** Open to the control plane, and not to sandboxes. */
export const INNER = "127.0.0.3";
export const RAN = { result: "ran" as const, message: "", cache: null, left_out: [], restored: [] };

/** An install whose gateway has small limits on traffic, and live runs that go through its proxy. */
export async function startProxyStack() {
  const stack = await startStack({
    REMIT_EGRESS_ALLOW: "127.0.0.0/8",
    REMIT_SANDBOX_EGRESS_ALLOW: `127.0.0.1/32,${OUTSIDE}/32`,
  });
  const gateway = await startGateway(stack.platform, { ...PROXY_LIMITS, open: 4, sent: 2 ** 20, received: 2 ** 21 });
  afterAll(() => gateway.stop());

  async function live(changes: Parameters<typeof liveRun>[2] = {}) {
    const run = await liveRun(stack, steps([]), changes);
    const decisions = async () => ofType(await run.org.events(run.id), "host.decision").map(({ payload }) => payload);
    const verified = async () => {
      const { faults, connections } = await run.org.call("verifyRun", { run_id: run.id });
      expect(faults).toEqual([]);
      return connections;
    };
    return { ...run, ...proxyClient(stack, run.token), decisions, verified };
  }

  return { stack, live };
}

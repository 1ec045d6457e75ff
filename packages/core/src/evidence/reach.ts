import { endpointLabel } from "../gate/hosts.ts";
import { payloadOf } from "./event.ts";
import type { Proved } from "./format.ts";
import type { ReachStory } from "./story.ts";

const MOST_HOSTS = 200;

export function isOfReach({ type }: Proved): boolean {
  return type === "host.decision" || type === "setup.finished";
}

/** Adds an event about a run's setup or its sandbox's connections to their story. */
export function tellReach(reach: ReachStory, event: Proved): void {
  if (event.type === "setup.finished") {
    reach.setup = payloadOf(event, event.type).message;
    return;
  }
  const decision = payloadOf(event, "host.decision");
  const { phase, verdict } = decision;
  const [endpoint, registry] = [endpointLabel(decision), decision.registry?.name ?? null];
  const alike = reach.hosts.find(
    (one) => one.endpoint === endpoint && one.phase === phase && one.verdict === verdict && one.registry === registry,
  );
  if (alike) alike.times++;
  else if (reach.hosts.length < MOST_HOSTS) reach.hosts.push({ endpoint, phase, verdict, registry, times: 1 });
  else reach.leftOut++;
}

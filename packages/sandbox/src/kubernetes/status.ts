import type { V1ContainerStateTerminated, V1Pod } from "@kubernetes/client-node";
import { storable } from "../outcome.ts";
import { SandboxError } from "../provider.ts";
import { KEEPER, WORK_VOLUME } from "./manifest.ts";

/** A first failure to pull is tried again, and only then becomes one of these. */
const HOPELESS = /^(ImagePullBackOff|ErrImageNeverPull|InvalidImageName|CreateContainerError)$/;
const ASK_OPERATOR = "Run it again. If it recurs, the operator should read the events of the sandboxes' namespace.";

/** The pod can do no more. */
export class PodLost extends SandboxError {
  readonly isDiskFull: boolean;

  constructor(cause: string, isDiskFull = false) {
    super(`${storable(cause).trim().replace(/\.$/, "")}.`, ASK_OPERATOR);
    this.isDiskFull = isDiskFull;
  }
}

export function endOfContainer(pod: V1Pod, name: string): V1ContainerStateTerminated | undefined {
  return pod.status?.containerStatuses?.find((one) => one.name === name)?.state?.terminated;
}

function told(name: string, { reason, exitCode, message }: V1ContainerStateTerminated): string {
  return `The pod's container ${name} ended (${reason}, exit code ${exitCode})${message ? `: ${message}` : ""}`;
}

/** Gives the pod, and throws unless its keeper runs or may yet. */
export function requireAlive(pod: V1Pod | null): V1Pod {
  if (!pod || pod.metadata?.deletionTimestamp) throw new PodLost("The sandbox's pod was deleted");
  const { phase, reason, message = "", initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {};
  if (phase === "Failed" && reason) {
    throw new PodLost(`The sandbox's pod failed (${reason}): ${message}`, message.includes(`volume "${WORK_VOLUME}"`));
  }
  for (const { name, state: { waiting, terminated } = {} } of [...initContainerStatuses, ...containerStatuses]) {
    if (HOPELESS.test(waiting?.reason ?? "")) {
      throw new PodLost(`The pod's container ${name} cannot start (${waiting?.reason}): ${waiting?.message}`);
    }
    const isPreparing = initContainerStatuses.some((one) => one.name === name);
    if (terminated && (name === KEEPER || (isPreparing && terminated.exitCode !== 0)))
      throw new PodLost(told(name, terminated));
  }
  return pod;
}

/** The keeper waits for every box, so one that has ended before the first order would hold the pod up for ever. */
export function requireWhole(pod: V1Pod): void {
  for (const { name, state } of pod.status?.containerStatuses ?? []) {
    if (state?.terminated) throw new PodLost(told(name, state.terminated));
  }
}

export function whySilent(pod: V1Pod): string {
  if (pod.status?.phase === "Running")
    return "it runs, but reaches no gateway at REMIT_GATEWAY_URL with this data folder";
  const unmet = pod.status?.conditions?.find(({ status }) => status === "False");
  return `it is ${pod.status?.phase ?? "Pending"}${unmet?.message ? ` (${unmet.message})` : ""}`;
}

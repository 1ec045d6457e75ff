// oxlint-disable-next-line no-restricted-imports -- Only the gateway's name, which the operator sets.
import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { V1ContainerStateTerminated, V1Pod } from "@kubernetes/client-node";
import type { KeeperSettings, PodResult, PodTask, ProbeFinding, SandboxCredential } from "@remit/contracts";
import { SandboxError } from "../provider.ts";
import { type Cluster, promptly, unlessGone } from "./cluster.ts";
import { pauseAfter } from "./mailbox.ts";
import { metadataOf, podManifest, podName, PORTS, SETTINGS_FILE } from "./manifest.ts";
import { createMailbox, type PostedOrder, postOrder } from "./orders.ts";
import type { PodPlan } from "./plan.ts";
import { endOfContainer, PodLost, requireAlive, requireWhole, whySilent } from "./status.ts";

const LOOK_MS = 1000;
const REMOVAL_MS = 15_000;
/** For a node to be found and an image pulled. */
export const START_MS = 10 * 60_000;
/** For a pod that runs to answer, or a container to end. Gateways that restart are back by then. */
export const GRACE_MS = 60_000;

export interface Waiting {
  /** Beyond this the pod counts as lost. Without it, the wait lasts as long as the pod. */
  withinMs?: number | undefined;
  /** Called each time round. */
  meanwhile?: () => Promise<void>;
  /** Called with each new status. */
  inspect?: (pod: V1Pod) => void;
}

/** One sandbox's pod, as any worker can reach it. Whatever waits throws PodLost if the pod can do no more. */
export interface Pod {
  create(plan: PodPlan, credential: SandboxCredential): Promise<void>;
  /** Waits for the pod to start, and has it try the gateway's canary. */
  probe(until: ProbeFinding, stop?: AbortSignal): Promise<ProbeFinding | undefined>;
  resultOf(order: PostedOrder, waiting: Waiting): Promise<PodResult>;
  ask(task: PodTask, waiting: Waiting): Promise<PodResult>;
  /** The kubelet's word that no process of these containers is left. */
  ended(isMeant: (container: string) => boolean): Promise<V1ContainerStateTerminated[]>;
  remove(): Promise<void>;
}

async function addressesOf(host: string): Promise<string[]> {
  const found = await lookup(host, { all: true }).catch(() => {
    throw new SandboxError(
      `The gateway's name ${host} does not resolve.`,
      "The operator must correct REMIT_GATEWAY_URL.",
    );
  });
  return found.map(({ address }) => address);
}

export function podOf({ core, options }: Cluster, id: string, folder: string): Pod {
  const { namespace, gateway } = options;
  const name = podName(options, id);
  /** Undefined while the API server is away, which a pod at work does not need. */
  const read = (): Promise<V1Pod | null | undefined> =>
    promptly(core.readNamespacedPod({ namespace, name }))
      .catch(unlessGone)
      .catch(() => undefined);

  async function resultOf(
    order: PostedOrder,
    { withinMs = Infinity, meanwhile, inspect }: Waiting,
  ): Promise<PodResult> {
    const began = Date.now();
    let seen: V1Pod | undefined;
    for (let lookedAt = began; ; await sleep(pauseAfter(Date.now() - began))) {
      const result = await order.result();
      await meanwhile?.();
      if (result) return result;
      if (Date.now() - began > withinMs) {
        throw new PodLost(`The sandbox's pod did not answer: ${seen ? whySilent(seen) : "nor did the API server"}`);
      }
      if (Date.now() - lookedAt < LOOK_MS) continue;
      const pod = await read();
      lookedAt = Date.now();
      if (pod === undefined) continue;
      seen = requireAlive(pod);
      inspect?.(seen);
    }
  }

  async function ask(task: PodTask, waiting: Waiting): Promise<PodResult> {
    const order = await postOrder(folder, task);
    return resultOf(order, waiting).finally(() => order.withdraw());
  }

  return {
    resultOf,
    ask,
    async create(plan, credential) {
      const settings: KeeperSettings = {
        gateway: { hosts: await addressesOf(gateway.host), port: gateway.port },
        credential,
        mailbox: id,
        ticket: await createMailbox(folder, credential.id),
        boxes: plan.boxes.map((box) => box.name),
        ports: PORTS,
      };
      const { metadata } = await promptly(
        core.createNamespacedPod({ namespace, body: podManifest(options, id, plan) }),
      );
      // The kubelet waits for it. With an owner, it goes even if someone else deletes the pod.
      const ownerReferences = [{ apiVersion: "v1", kind: "Pod", name, uid: metadata?.uid ?? "" }];
      const stringData = { [SETTINGS_FILE]: JSON.stringify(settings) };
      const body = {
        metadata: Object.assign(metadataOf(options, id), { ownerReferences }),
        immutable: true,
        stringData,
      };
      await promptly(core.createNamespacedSecret({ namespace, body }));
    },
    async probe(until, stop) {
      let runningSince: number | undefined;
      const inspect = (pod: V1Pod): void => {
        stop?.throwIfAborted();
        requireWhole(pod);
        if (pod.status?.phase !== "Running" || Date.now() - (runningSince ??= Date.now()) < GRACE_MS) return;
        throw new PodLost(`The sandbox's pod did not answer: ${whySilent(pod)}`);
      };
      return (await ask({ do: "probe", canaryPort: gateway.canaryPort, until }, { withinMs: START_MS, inspect }))
        .canary;
    },
    async ended(isMeant) {
      for (const began = Date.now(); Date.now() - began < GRACE_MS; await sleep(50 + pauseAfter(Date.now() - began))) {
        const pod = await read();
        if (pod === undefined) continue;
        const alive = requireAlive(pod);
        const meant = (alive.spec?.containers ?? []).filter((one) => isMeant(one.name));
        const ends = meant.flatMap((one) => endOfContainer(alive, one.name) ?? []);
        if (ends.length === meant.length) return ends;
      }
      throw new PodLost("A container of the sandbox was not seen to end");
    },
    async remove() {
      await promptly(core.deleteNamespacedPod({ namespace, name })).catch(unlessGone);
      await promptly(core.deleteNamespacedSecret({ namespace, name })).catch(unlessGone);
      // A node that has been lost never confirms it, and must not keep the run from ending.
      for (const began = Date.now(); Date.now() - began < REMOVAL_MS && (await read());) {
        await sleep(50 + pauseAfter(Date.now() - began));
      }
    },
  };
}

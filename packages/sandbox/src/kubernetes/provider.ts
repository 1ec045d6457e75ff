import { checkBy } from "../boxes/probe.ts";
import { createBoxProvider } from "../boxes/provider.ts";
import type { SandboxCheck, SandboxProvider } from "../provider.ts";
import { checkCluster } from "./check.ts";
import { asSandboxError, openCluster, promptly } from "./cluster.ts";
import { LABEL, SANDBOX_ANNOTATION } from "./manifest.ts";
import type { KubernetesOptions } from "./options.ts";
import { podPlace } from "./place.ts";

const EXPERIMENTAL = "The Kubernetes provider is experimental: it has not been run on a real cluster.";

/** Throws if the worker has no way to an API server. */
export function createKubernetesProvider(options: KubernetesOptions): SandboxProvider {
  const cluster = openCluster(options);
  let checking: Promise<SandboxCheck> | undefined;

  const check = (): Promise<SandboxCheck> =>
    checkBy(() => checkCluster(cluster).then(() => [EXPERIMENTAL]), asSandboxError);

  async function list(): Promise<string[]> {
    const labelSelector = `${LABEL.install}=${options.installId}`;
    const { items } = await promptly(cluster.core.listNamespacedPod({ namespace: options.namespace, labelSelector }));
    return items.flatMap(({ metadata }) =>
      metadata?.deletionTimestamp ? [] : (metadata?.annotations?.[SANDBOX_ANNOTATION] ?? []),
    );
  }

  return createBoxProvider(options.root, {
    name: "kubernetes",
    // Runs that arrive together share one pair of probes.
    check: () => (checking ??= check().finally(() => (checking = undefined))),
    place: (id, folder) => podPlace(cluster, id, folder),
    // With no API server, a run that never had a pod must still be able to end. One that had has its folder.
    list: () => list().catch(() => []),
    explain: asSandboxError,
  });
}

import type { V1NetworkPolicy, V1NetworkPolicyEgressRule } from "@kubernetes/client-node";
import { SandboxError } from "../provider.ts";
import { type Cluster, promptly, reasonOf } from "./cluster.ts";
import { LABEL, podManifest } from "./manifest.ts";
import type { PodPlan } from "./plan.ts";

const INSTALL_CHART = "The operator must install the Helm chart's policies for this namespace.";
/** Each message of the chart's admission policy begins so. */
const REFUSAL = "A Remit sandbox";

/** Only the admission policy objects to this pod, so a refusal by anything else would not show that it is in force. */
async function requireAdmission({ core, options }: Cluster, id: string, plan: PodPlan): Promise<void> {
  const { namespace } = options;
  const body = podManifest(options, id, plan);
  body.spec.automountServiceAccountToken = true;
  try {
    await promptly(core.createNamespacedPod({ namespace, body, dryRun: "All" }));
  } catch (error) {
    if (reasonOf(error).includes(REFUSAL)) return;
    throw error;
  }
  throw new SandboxError(`The namespace ${namespace} admits a pod that departs from a sandbox's rules.`, INSTALL_CHART);
}

function isOnlyFor(port: number, { to = [], ports = [] }: V1NetworkPolicyEgressRule): boolean {
  const isPods = to.length > 0 && to.every(({ podSelector }) => Object.keys(podSelector?.matchLabels ?? {}).length > 0);
  return (
    isPods && ports.length > 0 && ports.every((one) => one.port === port && one.protocol === "TCP" && !one.endPort)
  );
}

function closesAll({ spec }: V1NetworkPolicy): boolean {
  const { matchLabels = {}, matchExpressions = [] } = spec?.podSelector ?? {};
  const selectsAll = Object.keys(matchLabels).length + matchExpressions.length === 0;
  return selectsAll && ["Ingress", "Egress"].every((type) => spec?.policyTypes?.includes(type));
}

/** Policies add up, and a probe would not notice one that opens somewhere other than the canary. */
async function requireClosedNetwork({ networking, options: { namespace, gateway } }: Cluster): Promise<void> {
  const { items } = await promptly(networking.listNamespacedNetworkPolicy({ namespace }));
  if (!items.some(closesAll)) {
    throw new SandboxError(`No network policy closes every pod of the namespace ${namespace}.`, INSTALL_CHART);
  }
  for (const { metadata, spec } of items) {
    const port = spec?.podSelector?.matchLabels?.[LABEL.control] ? gateway.canaryPort : gateway.port;
    if (!spec?.ingress?.length && (spec?.egress ?? []).every((rule) => isOnlyFor(port, rule))) continue;
    throw new SandboxError(
      `The network policy ${metadata?.name} opens the namespace ${namespace} to more than the gateway's port.`,
      "The operator must remove it, or make the chart's ports and the worker's agree.",
    );
  }
}

/** Before each pod, since either policy can be removed while a worker runs. */
export async function requirePolicies(cluster: Cluster, id: string, plan: PodPlan): Promise<void> {
  await requireAdmission(cluster, id, plan);
  await requireClosedNetwork(cluster);
}

export function notEnforced(): SandboxError {
  return new SandboxError(
    "A pod reached the gateway's canary port, so the cluster does not enforce the sandboxes' network policy.",
    "The operator must use a network plugin that enforces NetworkPolicy.",
  );
}

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { freePort } from "../../../../apps/cli/src/local/ports.ts";
import { eventually, type Org, startStack } from "../../../../apps/web/test/support/stack.ts";
import { type Provided, startServers } from "../../../../apps/worker/test/contract/provided.ts";
import { sandboxesLeft } from "../../../../apps/worker/test/support/runs.ts";
import { startApiServer } from "./api-server.ts";
import { OWN_IMAGE, PLAIN_IMAGE } from "./container.ts";
import { startKubelet } from "./kubelet.ts";

const IMAGES = { plain: PLAIN_IMAGE, missing: "registry.example.com/missing:test" };

/** A cluster with the chart's policies, and an install whose worker holds only the chart's Role. Call it at the top level. */
export async function withKubernetes(settings: Record<string, string>) {
  const api = await startApiServer();
  const gateway = { port: await freePort(), canaryPort: await freePort() };
  const kubelet = await startKubelet(api, Object.values(gateway));

  /** Applies the chart for a namespace, less the objects that `keep` turns down. */
  async function installChart(namespace: string, sandbox: object = {}, keep = (_kind: string, _name: string) => true) {
    const rendered = await api.render({
      gateway,
      sandbox: { namespace, image: OWN_IMAGE, images: IMAGES, ...sandbox },
    });
    const kept = rendered.filter(({ kind, metadata }) => keep(kind!, metadata!.name!));
    for (const object of kept) await api.objects.create(object);
    if (!kept.some(({ kind }) => kind === "ValidatingAdmissionPolicyBinding")) return;
    // The API server takes a moment to compile a policy.
    const securityContext = {
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ["ALL"] },
      seccompProfile: { type: "RuntimeDefault" },
    };
    const spec = { serviceAccountName: "sandbox", containers: [{ name: "other", image: OWN_IMAGE, securityContext }] };
    const body = { metadata: { name: "other" }, spec };
    await eventually(() =>
      expect(api.core.createNamespacedPod({ namespace, body, dryRun: "All" })).rejects.toThrow("A Remit sandbox"),
    );
  }

  const namespace = "remit-sandboxes";
  await installChart(namespace);
  const stack = await startStack({
    ...settings,
    REMIT_SANDBOX: "kubernetes",
    REMIT_SANDBOX_IMAGES: Object.entries(IMAGES)
      .map((pair) => pair.join("="))
      .join(),
    REMIT_KUBERNETES_IMAGE: OWN_IMAGE,
    REMIT_KUBERNETES_CONFIG_FILE: api.workerConfigFile,
    REMIT_GATEWAY_LISTEN: `127.0.0.1:${gateway.port}`,
    REMIT_GATEWAY_URL: `https://127.0.0.1:${gateway.port}`,
    REMIT_GATEWAY_CANARY_PORT: String(gateway.canaryPort),
  });

  const podOf = (org: Org, runId: string) => kubelet.podOf(`${org.tenant.orgId}.${runId}`);
  const provided: Provided = {
    name: "kubernetes",
    ...(await startServers(stack)),
    async read(org, runId, name) {
      const pod = podOf(org, runId);
      return pod ? readFile(join(pod.folder, "volumes/work/workspace", name), "utf8").catch(() => null) : null;
    },
    async left() {
      const held = await Promise.all([api.core.listPodForAllNamespaces(), api.core.listSecretForAllNamespaces()]);
      return [...held.flatMap(({ items }) => items.map(({ metadata }) => metadata!.name!)), ...sandboxesLeft(stack)];
    },
  };
  return { api, kubelet, namespace, ports: gateway, installChart, podOf, provided, stack };
}

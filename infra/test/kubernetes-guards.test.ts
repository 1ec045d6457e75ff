import { randomUUID } from "node:crypto";
import { AuthorizationV1Api, CoreV1Api, PatchStrategy, setHeaderOptions } from "@kubernetes/client-node";
import { providerOptions } from "@remit/services";
import { steps } from "@remit/testkit";
import { afterEach, describe, expect, test } from "vitest";
import { eventually } from "../../apps/web/test/support/stack.ts";
import { CONTRACT_SETTINGS } from "../../apps/worker/test/contract/provided.ts";
import { scripted } from "../../apps/worker/test/support/dependencies.ts";
import { startRun } from "../../apps/worker/test/support/runs.ts";
import { reasonOf } from "../../packages/sandbox/src/kubernetes/cluster.ts";
import { podManifest } from "../../packages/sandbox/src/kubernetes/manifest.ts";
import type { PodPlan } from "../../packages/sandbox/src/kubernetes/plan.ts";
import { createKubernetesProvider } from "../../packages/sandbox/src/kubernetes/provider.ts";
import { PLAIN_IMAGE } from "./support/kubernetes/container.ts";
import { withKubernetes } from "./support/kubernetes/install.ts";

const { api, kubelet, namespace, installChart, podOf, provided, stack } = await withKubernetes(CONTRACT_SETTINGS);
const { settings, installId } = stack.platform;
const options = providerOptions(settings, installId).kubernetes!;
const asWorker = api.workerConfig.makeApiClient(CoreV1Api);
const PLAN: PodPlan = {
  boxes: [{ name: "agent", mounts: [], isRunner: true }],
  limits: settings.sandboxLimits,
  image: PLAIN_IMAGE,
  withHarnesses: true,
  archiveBytes: 0,
};

afterEach(() => void (kubelet.plugin.enforces = "yes"));

/** Why the API server refuses the provider's own pod once it has been changed, or "admitted". */
function verdictOn(change: (pod: any) => unknown, where: Partial<typeof options> = {}) {
  const body = podManifest({ ...options, ...where }, randomUUID(), PLAN);
  change({ metadata: body.metadata, spec: body.spec, agent: body.spec.containers[1], keeper: body.spec.containers[0] });
  const call = asWorker.createNamespacedPod({ namespace: where.namespace ?? namespace, body, dryRun: "All" });
  return call.then(() => "admitted", reasonOf);
}

async function causeIn(other: string) {
  const check = await createKubernetesProvider({ ...options, namespace: other }).check();
  return check.ok ? "passed" : check.cause;
}

describe("admission", () => {
  test("the provider's own pod is admitted", async () => {
    expect(await verdictOn(() => {})).toBe("admitted");
  });

  const token = { name: "token", projected: { sources: [{ serviceAccountToken: { path: "token" } }] } };
  const probe = { tcpSocket: { host: "internal.example.com", port: 80 } };
  test.each<[string, (pod: any) => unknown, string]>([
    ["a token", ({ spec }) => (spec.automountServiceAccountToken = true), "no service-account token"],
    ["a projected token", ({ spec }) => spec.volumes.push(token), "only empty volumes"],
    ["another run's Secret", ({ spec }) => (spec.volumes[2].secret.secretName = "other"), "its own Secret"],
    ["a volume without a size", ({ spec }) => (spec.volumes[0].emptyDir = {}), "of a limited size"],
    [
      "the key for the agent",
      ({ agent }) => agent.volumeMounts.push({ name: "settings", mountPath: "/k" }),
      "keeper alone",
    ],
    ["a Secret in variables", ({ agent }) => (agent.envFrom = [{ secretRef: { name: "other" } }]), "no variables"],
    ["shared processes", ({ spec }) => (spec.shareProcessNamespace = true), "no processes between"],
    ["the cluster's DNS", ({ spec }) => (spec.dnsPolicy = "ClusterFirst"), "no DNS"],
    ["restarts", ({ spec }) => (spec.restartPolicy = "Always"), "never restarts"],
    ["another user", ({ agent }) => (agent.securityContext.runAsUser = 2000), "user 1000"],
    ["a writable root", ({ agent }) => (agent.securityContext.readOnlyRootFilesystem = false), "read-only root"],
    ["a capability", ({ agent }) => (agent.securityContext.capabilities.add = ["NET_BIND_SERVICE"]), "no capability"],
    ["no memory limit", ({ agent }) => delete agent.resources.limits.memory, "limits on memory"],
    ["an unlisted image", ({ agent }) => (agent.image = "registry.example.com/other"), "that the chart lists"],
    ["a listed image as its keeper", ({ keeper }) => (keeper.image = PLAIN_IMAGE), "runs Remit's image"],
    ["a port", ({ agent }) => (agent.ports = [{ containerPort: 80 }]), "no port"],
    ["a probe from the node", ({ agent }) => (agent.livenessProbe = probe), "probe"],
    ["the control's label", ({ metadata }) => (metadata.labels["remit/control"] = "true"), "probe's control"],
    ["the node's network", ({ spec }) => (spec.hostNetwork = true), 'PodSecurity "restricted'],
    [
      "a folder of the node",
      ({ spec }) => spec.volumes.push({ name: "h", hostPath: { path: "/" } }),
      'PodSecurity "restricted',
    ],
  ])("a pod with %s is refused", async (_name, change, why) => {
    expect(await verdictOn(change)).toContain(why);
  });

  test("where the chart names a runtime class, a pod is admitted only with it", async () => {
    const sandboxed = {
      apiVersion: "node.k8s.io/v1",
      kind: "RuntimeClass",
      metadata: { name: "gvisor" },
      handler: "runsc",
    };
    await api.objects.create(sandboxed);
    await installChart("classed", { runtimeClass: "gvisor" });
    expect(await verdictOn(() => {}, { namespace: "classed" })).toContain("runtime class");
    expect(await verdictOn(() => {}, { namespace: "classed", runtimeClass: "gvisor" })).toBe("admitted");
  });

  test("not even an admin can add a container to a live pod, or give it the control's label", async () => {
    const { org, id } = await startRun(stack, steps([]), { agent: scripted("echo > begun; sleep 60") });
    await eventually(async () => expect(await provided.read(org, id, "begun")).not.toBeNull());
    const { name, spec } = podOf(org, id)!;
    const merge = setHeaderOptions("Content-Type", PatchStrategy.StrategicMergePatch);
    const label = (labels: object) =>
      api.core.patchNamespacedPod({ namespace, name, body: { metadata: { labels } } }, merge);
    const { image, securityContext } = spec.containers[0]!;
    const body = { spec: { ephemeralContainers: [{ name: "debug", image, securityContext }] } };
    await expect(api.core.patchNamespacedPodEphemeralcontainers({ namespace, name, body }, merge)).rejects.toThrow(
      "gains no container",
    );
    await expect(label({ "remit/control": "true" })).rejects.toThrow("probe's control");
    await label({ note: "fine" });
    await org.call("cancelRun", { run_id: id });
    await org.finished(id);
  });
});

test("the worker's Role reads no Secret, enters no pod, changes no policy and reaches no other namespace", async () => {
  async function may(verb: string, resource: string, more: object = {}) {
    const body = { spec: { resourceAttributes: { verb, resource, namespace, ...more } } };
    return (await api.workerConfig.makeApiClient(AuthorizationV1Api).createSelfSubjectAccessReview({ body })).status!
      .allowed;
  }
  const refused = await Promise.all([
    may("get", "secrets"),
    may("list", "secrets"),
    may("patch", "pods"),
    may("create", "pods", { subresource: "exec" }),
    may("create", "pods", { namespace: "remit" }),
    may("delete", "networkpolicies", { group: "networking.k8s.io" }),
  ]);
  expect([refused.includes(true), await may("create", "pods")]).toEqual([false, true]);
});

describe("the check", () => {
  test("passes where the policy is enforced, if only a moment after a pod starts, and says it is experimental", async () => {
    kubelet.plugin.enforces = "late";
    const before = kubelet.plugin.forbiddenConnections;
    expect(await createKubernetesProvider(options).check()).toEqual({
      ok: true,
      warnings: [expect.stringContaining("experimental")],
    });
    expect(kubelet.plugin.forbiddenConnections).toBeGreaterThan(before);
    expect(await provided.left()).toEqual([]);
  });

  test("fails on a cluster that does not enforce it", async () => {
    kubelet.plugin.enforces = "no";
    expect(await causeIn(namespace)).toContain("does not enforce");
    expect(await provided.left()).toEqual([]);
  });

  test("fails if no pod can reach the canary, since its silence then proves nothing", async () => {
    await installChart("no-control", {}, (_kind, name) => name !== "control");
    expect(await causeIn("no-control")).toContain("nothing shows that the network policy is enforced");
  });

  test("fails without the admission policy, and without the network policy", async () => {
    await installChart("unbound", {}, (kind) => kind !== "ValidatingAdmissionPolicyBinding");
    await installChart("open", {}, (kind) => kind !== "NetworkPolicy");
    expect(await causeIn("unbound")).toContain("admits a pod that departs");
    expect(await causeIn("open")).toContain("No network policy closes");
  });

  test("fails, and does not mistake that for the policy, if the worker may make no pod", async () => {
    expect(await causeIn("remit")).toMatch(/could not be made on Kubernetes: pods is forbidden/);
  });
});

describe("after the check has passed", () => {
  async function attempt() {
    const agent = { ...scripted("echo ran"), setup: { commands: ["true"] } };
    const { org, id } = await startRun(stack, steps([]), { agent });
    const { outcome } = await org.finished(id);
    expect(await provided.left()).toEqual([]);
    return { ...outcome, ranSetup: (await org.events(id)).some(({ type }) => type === "setup.ran") };
  }
  const refusal = (cause: string) => ({
    code: "sandbox_unavailable",
    message: expect.stringContaining(cause),
    ranSetup: false,
  });

  test("each pod checks again, and runs nothing if the policy is no longer enforced", async () => {
    expect(await attempt()).toEqual({ code: "completed", message: "ran", ranSetup: true });
    kubelet.plugin.enforces = "no";
    expect(await attempt()).toEqual(refusal("does not enforce"));
  });

  test("no pod is made while another policy opens the namespace", async () => {
    const dns = {
      apiVersion: "networking.k8s.io/v1",
      kind: "NetworkPolicy",
      metadata: { name: "allow-dns", namespace },
      spec: { podSelector: {}, policyTypes: ["Egress"], egress: [{ ports: [{ port: 53, protocol: "UDP" }] }] },
    };
    await api.objects.create(dns);
    expect(await attempt().finally(() => api.objects.delete(dns))).toEqual(refusal("allow-dns opens"));
  });
});

import { AppsV1Api, BatchV1Api, NetworkingV1Api, type V1PodTemplateSpec } from "@kubernetes/client-node";
import { readSettings } from "@remit/services/start";
import { expect, test } from "vitest";
import { freePort } from "../../apps/cli/src/local/ports.ts";
import { newDeployment } from "../../apps/cli/test/support/deployment.ts";
import { startForTest } from "../../apps/cli/test/support/install.ts";
import { CHART, startApiServer } from "./support/kubernetes/api-server.ts";
import { opsPorts } from "./support/operating.ts";

const { config, core, helm, workerConfigFile } = await startApiServer();
const [apps, batch] = [config.makeApiClient(AppsV1Api), config.makeApiClient(BatchV1Api)];

const VALUES = {
  image: "registry.example.com/remit:1",
  publicUrl: "https://remit.example.com",
  sandbox: { image: "registry.example.com/sandbox:1" },
};
const SERVERS = ["web", "gateway", "worker"] as const;

/** Installs or upgrades the release `main`, in a namespace that admits only restricted pods. */
async function install(namespace: string, values: { sandbox?: object; [key: string]: unknown } = {}) {
  if (!(await core.listNamespace()).items.some(({ metadata }) => metadata?.name === namespace)) {
    const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
    await core.createNamespace({ body: { metadata: { name: namespace, labels } } });
    await core.createNamespacedServiceAccount({ namespace, body: { metadata: { name: "default" } } });
  }
  const sandbox = { ...VALUES.sandbox, namespace: `${namespace}-sandboxes`, ...values.sandbox };
  const args = ["upgrade", "--install", "main", CHART, "--namespace", namespace];
  const { stdout } = await helm(args, { ...VALUES, ...values, sandbox });
  const jobs = (await batch.listNamespacedJob({ namespace })).items;
  const owners = [...(await apps.listNamespacedDeployment({ namespace })).items, ...jobs];
  const pods = Object.fromEntries(owners.map(({ spec }) => [spec!.template.spec!.containers[0]!.name, spec!.template]));
  return { notes: stdout, jobs: jobs.map(({ metadata }) => metadata!.name), pods };
}

const containerOf = (pod?: V1PodTemplateSpec) => pod!.spec!.containers[0]!;
const portOf = (pod: V1PodTemplateSpec | undefined, named: unknown) =>
  containerOf(pod).ports!.find(({ name }) => name === named)!.containerPort;

/** As the kubelet would fill it in. */
function environmentOf(pod: V1PodTemplateSpec | undefined, secret: Record<string, string>): Record<string, string> {
  const pairs = containerOf(pod).env!.flatMap(({ name, value, valueFrom }) => {
    const given = value ?? secret[valueFrom!.secretKeyRef!.key];
    if (given === undefined) expect(valueFrom!.secretKeyRef!.optional, name).toBe(true);
    return given === undefined ? [] : [[name, given]];
  });
  return Object.fromEntries(pairs);
}

test("the chart passes Helm's lint, and refuses values that cannot work", async () => {
  const everything = { ...VALUES, ingress: { enabled: true, tlsSecretName: "tls" } };
  expect((await helm(["lint", "--strict", CHART], everything)).stdout).toContain("0 chart(s) failed");
  const render = (values: object) => helm(["template", "main", CHART], { ...VALUES, ...values });
  await expect(render({ publicUrl: "" })).rejects.toThrow("Set publicUrl");
  await expect(render({ publicUrl: "remit.example.com" })).rejects.toThrow("publicUrl");
  await expect(render({ web: { replica: 3 } })).rejects.toThrow("replica");
  await expect(render({ settings: { DATABASE_URL: "x" } })).rejects.toThrow("DATABASE_URL belongs in the Secret");
  await expect(render({ settings: { REMIT_SANDBOX: "docker" } })).rejects.toThrow("The chart sets REMIT_SANDBOX");
  expect((await render({ image: "", publicUrl: "" })).stdout).not.toMatch(/^kind: (Deployment|Job|Service)$/m);
});

test("every pod is admitted as restricted, and holds only the secrets and the token that it uses", async () => {
  const namespace = "restricted";
  const { pods, notes } = await install(namespace, {
    imagePullSecrets: ["registry"],
    nodeSelector: { pool: "remit" },
    podAnnotations: { team: "platform" },
    extraVolumes: [{ name: "authority", configMap: { name: "authority" } }],
    extraVolumeMounts: [{ name: "authority", mountPath: "/etc/authority" }],
  });
  expect(notes).toContain("exec deploy/main-web -- remit admin setup-link");
  const admit = ({ metadata, spec }: V1PodTemplateSpec) =>
    core.createNamespacedPod({
      namespace,
      dryRun: "All",
      body: { metadata: { name: "trial", labels: metadata?.labels }, spec },
    });
  for (const pod of Object.values(pods)) {
    expect((await admit(pod)).spec).toMatchObject({ enableServiceLinks: false, nodeSelector: { pool: "remit" } });
  }
  const loose = structuredClone(pods.web!);
  delete loose.spec!.securityContext;
  await expect(admit(loose)).rejects.toThrow("violates PodSecurity");

  const where = (is: (pod: V1PodTemplateSpec) => unknown) =>
    Object.keys(pods)
      .filter((name) => is(pods[name]!))
      .sort();
  const holding = (key: string) => where((pod) => containerOf(pod).env!.some(({ name }) => name === key));
  expect(holding("DATABASE_URL")).toEqual(["migrate", "operator"]);
  expect(holding("REMIT_AUTH_DATABASE_URL")).toEqual(["migrate", "operator", "web"]);
  for (const key of ["REMIT_SMTP_URL", "REMIT_S3_SECRET_ACCESS_KEY"])
    expect(holding(key)).toEqual(["migrate", "operator", "web", "worker"]);
  expect(where(({ spec }) => spec!.automountServiceAccountToken !== false)).toEqual(["worker"]);
  expect(pods.worker!.spec!.serviceAccountName).toBe("main-worker");
  expect((await apps.readNamespacedDeployment({ namespace, name: "main-operator" })).spec!.replicas).toBe(0);
});

test("each container's settings are valid, and agree with the Services, the Ingress and the sandboxes' policy", async () => {
  const namespace = "agreeing";
  const { pods } = await install(namespace, {
    drainSeconds: 100,
    settings: { REMIT_SANDBOX_DISK_MB: 2_000_000, REMIT_SIGN_UP: "example.com" },
    ingress: { enabled: true, className: "proxy", tlsSecretName: "tls" },
    sandbox: { runtimeClass: "gvisor", images: { go: "golang:1.26", python: "python:3.13" } },
  });
  const { admin } = await newDeployment();
  for (const pod of Object.values(pods)) {
    expect(readSettings(environmentOf(pod, admin))).toMatchObject({
      publicUrl: VALUES.publicUrl,
      drainSeconds: 100,
      signUp: ["example.com"],
      sandboxLimits: { diskBytes: 2_000_000 * 2 ** 20 },
      images: new Map(Object.entries({ go: "golang:1.26", python: "python:3.13" })),
      kubernetes: {
        namespace: "agreeing-sandboxes",
        image: VALUES.sandbox.image,
        runtimeClass: "gvisor",
        gateway: { host: "main-gateway.agreeing.svc", port: 4701, canaryPort: 4702 },
      },
    });
  }
  expect(SERVERS.map((name) => pods[name]!.spec!.terminationGracePeriodSeconds)).toEqual([105, 105, 130]);

  for (const [name, ports] of Object.entries({ web: [4700], gateway: [4701, 4702] })) {
    const { spec } = await core.readNamespacedService({ namespace, name: `main-${name}` });
    expect(spec!.selector).toEqual(pods[name]!.metadata!.labels);
    expect(spec!.ports!.map(({ port, targetPort }) => [port, portOf(pods[name], targetPort)])).toEqual(
      ports.map((port) => [port, port]),
    );
  }
  const network = config.makeApiClient(NetworkingV1Api);
  const policy = await network.readNamespacedNetworkPolicy({ namespace: "agreeing-sandboxes", name: "sandboxes" });
  expect(policy.spec!.egress![0]!.to![0]!.podSelector!.matchLabels).toEqual(pods.gateway!.metadata!.labels);
  expect((await network.readNamespacedIngress({ namespace, name: "main-web" })).spec).toMatchObject({
    tls: [{ hosts: ["remit.example.com"] }],
    rules: [{ host: "remit.example.com", http: { paths: [{ backend: { service: { name: "main-web" } } }] } }],
  });
});

test("an upgrade migrates again, a restore can go without, and uninstalling keeps the data", async () => {
  const namespace = "upgrading";
  expect((await install(namespace, { migrate: { enabled: false } })).jobs).toEqual([]);
  const [before, after] = [await install(namespace), await install(namespace)];
  expect([before.jobs.length, after.jobs.length]).toEqual([1, 1]);
  expect(after.jobs).not.toEqual(before.jobs);

  await helm(["uninstall", "main", "--namespace", namespace]);
  expect((await apps.listNamespacedDeployment({ namespace })).items).toEqual([]);
  const { metadata } = await core.readNamespacedPersistentVolumeClaim({ namespace, name: "main-data" });
  expect(metadata!.deletionTimestamp).toBeUndefined();
});

test("started together with their pods' arguments and variables, the servers wait for the Job and pass their probes", async () => {
  const { pods } = await install("running", {
    opsPort: (await opsPorts()).ports.web,
    web: { port: await freePort() },
    gateway: { port: await freePort(), canaryPort: await freePort() },
    settings: { REMIT_ADVISORY_REGISTRY: "off", REMIT_KUBERNETES_CONFIG_FILE: workerConfigFile },
  });
  const { admin } = await newDeployment();
  const onLoopback = (text: string) => text.replace(/0\.0\.0\.0|main-gateway\.running\.svc/, "127.0.0.1");
  function start(name: string) {
    const variables = Object.entries(environmentOf(pods[name], admin)).map(([key, value]) => [key, onLoopback(value)]);
    const env = { ...Object.fromEntries(variables), REMIT_DATA_DIR: admin.REMIT_DATA_DIR };
    return startForTest(containerOf(pods[name]).args!.map(onLoopback), env);
  }
  const servers = SERVERS.map(start);
  await Promise.all(servers.map(({ printed }) => printed(/waiting for remit migrate/)));
  expect(await start("migrate").done).toMatchObject({ status: 0 });
  await Promise.all(servers.map(({ printed }) => printed(/"msg":"ready"/)));

  for (const name of SERVERS) {
    const { startupProbe, livenessProbe, readinessProbe } = containerOf(pods[name]);
    for (const { port, path } of [startupProbe, livenessProbe, readinessProbe].map((probe) => probe!.httpGet!)) {
      const url = `http://127.0.0.1:${portOf(pods[name], port)}${path}`;
      await expect.poll(async () => (await fetch(url)).status, { timeout: 60_000 }).toBe(200);
    }
  }
  expect((await fetch(`http://127.0.0.1:${portOf(pods.web, "http")}/api/v1/health`)).status).toBe(200);
  expect(await Promise.all(servers.map(({ stop }) => stop()))).toMatchObject(SERVERS.map(() => ({ status: 0 })));
});

import { execFile, spawn } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  CoreV1Api,
  KubeConfig,
  type KubernetesObject,
  KubernetesObjectApi,
  loadAllYaml,
} from "@kubernetes/client-node";
import { afterAll } from "vitest";
import { freePort } from "../../../../apps/cli/src/local/ports.ts";
import { watch } from "../../../../apps/cli/test/support/command.ts";
import { eventually } from "../../../../apps/web/test/support/stack.ts";

export type ApiServer = Awaited<ReturnType<typeof startApiServer>>;

/** The release's name and its namespace. */
export const RELEASE = "remit";
export const CHART = join(import.meta.dirname, "../../../helm/remit");

/** A real API server and etcd, on loopback, with no kubelet and no controller. Call it at the top level. */
export async function startApiServer() {
  const home = mkdtempSync(join(tmpdir(), "remit-cluster-"));
  const at = (name: string) => join(home, name);
  const env = { PATH: process.env.PATH, HOME: home, KUBECONFIG: at("none") };
  const [store, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const [port, adminToken] = [await freePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(at("accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
  writeFileSync(at("tokens.csv"), `${adminToken},admin,admin,system:masters\n`);

  const start = (program: string, flags: Record<string, string | number | boolean>) =>
    watch(
      spawn(
        program,
        Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
        { env },
      ),
    );
  const servers = [
    start("etcd", {
      "data-dir": at("etcd"),
      "listen-client-urls": store,
      "advertise-client-urls": store,
      "listen-peer-urls": peer,
      "initial-advertise-peer-urls": peer,
      "initial-cluster": `default=${peer}`,
      "unsafe-no-fsync": true,
    }),
    start("kube-apiserver", {
      "etcd-servers": store,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "cert-dir": home,
      "token-auth-file": at("tokens.csv"),
      "authorization-mode": "RBAC",
      "service-account-key-file": at("accounts.key"),
      "service-account-signing-key-file": at("accounts.key"),
      "service-account-issuer": "https://cluster.example.com",
      "service-cluster-ip-range": "192.0.2.0/24",
      "endpoint-reconciler-type": "none",
    }),
  ];
  afterAll(async () => {
    for (const { child } of servers) child.kill("SIGKILL");
    await Promise.all(servers.map(({ done }) => done));
    rmSync(home, { recursive: true, force: true });
  });

  function configFile(token: string) {
    const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": at("apiserver.crt") };
    const config = {
      clusters: [{ name: "test", cluster }],
      users: [{ name: "test", user: { token } }],
      contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
      "current-context": "test",
    };
    const path = at(`${randomUUID()}.json`);
    writeFileSync(path, JSON.stringify(config));
    return path;
  }
  function load(path: string) {
    const config = new KubeConfig();
    config.loadFromFile(path);
    return config;
  }

  await servers[1]!.printed(/Serving securely/);
  const adminConfigFile = configFile(adminToken);
  const config = load(adminConfigFile);
  const [core, objects] = [config.makeApiClient(CoreV1Api), KubernetesObjectApi.makeApiClient(config)];
  await eventually(() => core.createNamespace({ body: { metadata: { name: RELEASE } } }));
  const worker = { namespace: RELEASE, name: `${RELEASE}-worker` };
  await core.createNamespacedServiceAccount({ ...worker, body: { metadata: worker } });
  const { status } = await core.createNamespacedServiceAccountToken({ ...worker, body: { spec: { audiences: [] } } });
  const workerConfigFile = configFile(status!.token!);

  /** Real Helm, as the cluster's administrator. */
  async function helm(args: string[], values: object = {}) {
    writeFileSync(at("values.json"), JSON.stringify(values));
    const given = args[0] === "uninstall" ? [] : ["--values", at("values.json")];
    const options = { env: { ...env, KUBECONFIG: adminConfigFile } };
    return promisify(execFile)("helm", [...args, ...given], options);
  }

  /** What real `helm template` makes of the chart, for the sandboxes' namespace. */
  async function render(values: { sandbox: { namespace: string; [key: string]: unknown }; gateway: object }) {
    const { stdout } = await helm(["template", RELEASE, CHART, "--namespace", RELEASE], values);
    const rendered: KubernetesObject[] = loadAllYaml(stdout);
    return rendered.filter(({ metadata }) =>
      [metadata?.namespace, metadata?.name].some((name) => name?.endsWith(values.sandbox.namespace)),
    );
  }

  return { config, core, objects, helm, render, workerConfigFile, workerConfig: load(workerConfigFile) };
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import {
  makeInformer,
  NetworkingV1Api,
  PatchStrategy,
  setHeaderOptions,
  type V1Container,
  type V1LabelSelector,
  type V1Pod,
} from "@kubernetes/client-node";
import { afterAll } from "vitest";
import { removeFolder } from "../../../../packages/sandbox/src/boxes/folder.ts";
import { seccompFilter } from "../../../../packages/sandbox/src/bubblewrap/seccomp.ts";
import { exceedsMemory } from "../../../../packages/sandbox/src/limits/memory.ts";
import { processFolders } from "../../../../packages/sandbox/src/limits/processes.ts";
import { type ApiServer, RELEASE } from "./api-server.ts";
import { bubblewrap, bytesOf, containerArgv, IMAGES } from "./container.ts";
import type { Instruction } from "./pod-network.ts";

// Stands in for the scheduler, a kubelet and a network plugin. All that a pod can ever reach is the test's own gateway.

const MERGE = setHeaderOptions("Content-Type", PatchStrategy.MergePatch);
const GATEWAY_LABELS = {
  "app.kubernetes.io/name": "remit",
  "app.kubernetes.io/instance": RELEASE,
  "app.kubernetes.io/component": "gateway",
};

const selects = (selector: V1LabelSelector | undefined, labels: Record<string, string> = {}) =>
  Object.entries(selector?.matchLabels ?? {}).every(([name, value]) => labels[name] === value);

/** `gatewayPorts` are on loopback. Call it at the top level. */
export async function startKubelet({ config, core }: ApiServer, gatewayPorts: number[]) {
  const home = mkdtempSync(join(tmpdir(), "remit-node-"));
  const pods = new Map<string, { name: string; folder: string; end(status?: object): Promise<void> }>();
  /** A plugin that is `late` lets a new pod make one forbidden connection. */
  const plugin = { enforces: "yes" as "yes" | "no" | "late", forbiddenConnections: 0 };

  const node = { hasRoom: true };

  async function allowedPorts({ metadata }: V1Pod) {
    const { items } = await config
      .makeApiClient(NetworkingV1Api)
      .listNamespacedNetworkPolicy({ namespace: metadata!.namespace! });
    const binding = items.filter(
      ({ spec }) => spec?.policyTypes?.includes("Egress") && selects(spec.podSelector, metadata!.labels),
    );
    const rules = binding
      .flatMap(({ spec }) => spec?.egress ?? [])
      .filter(
        ({ to }) =>
          to?.some(
            (peer) =>
              selects(peer.namespaceSelector, { "kubernetes.io/metadata.name": RELEASE }) &&
              selects(peer.podSelector, GATEWAY_LABELS),
          ) ?? true,
      );
    return gatewayPorts.filter(
      (port) => binding.length === 0 || rules.some(({ ports }) => ports?.some((one) => one.port === port) ?? true),
    );
  }

  async function runPod(pod: V1Pod) {
    const { spec, metadata } = pod as Required<V1Pod>;
    const [name, namespace, folder] = [metadata.name!, metadata.namespace!, mkdtempSync(join(home, "pod-"))];
    const states = new Map<string, object>();
    const exits = new Map<string, (exitCode: number) => void>();
    const running: Promise<unknown>[] = [];
    const ending = new AbortController();

    const holder = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", process.execPath];
    const network = spawn(bubblewrap(), [...holder, join(import.meta.dirname, "pod-network.ts")], {
      env: { PATH: process.env.PATH },
      stdio: ["pipe", "pipe", "inherit"],
    });
    const gone = once(network, "close");
    const tell = (told: Instruction) => network.stdin.on("error", () => {}).write(`${JSON.stringify(told)}\n`);
    network.stdin.setMaxListeners(0);
    createInterface({ input: network.stdout }).on("line", (line) =>
      exits.get(JSON.parse(line).name)!(JSON.parse(line).exitCode),
    );

    let reported: Promise<unknown> = Promise.resolve();
    function report(status: object) {
      const of = (containers: V1Container[] = []) =>
        containers.flatMap(({ name, image }) =>
          states.has(name)
            ? {
                name,
                image,
                imageID: "",
                ready: false,
                restartCount: 0,
                state: { running: null, waiting: null, ...states.get(name) },
              }
            : [],
        );
      const body = () => ({
        status: { ...status, initContainerStatuses: of(spec.initContainers), containerStatuses: of(spec.containers) },
      });
      return (reported = reported
        .then(() => core.patchNamespacedPodStatus({ name, namespace, body: body() }, MERGE))
        .catch(() => {}));
    }

    async function runContainer(container: V1Container, phase: string) {
      const file = (kind: string) =>
        existsSync(join(folder, `${container.name}.${kind}`))
          ? readFileSync(join(folder, `${container.name}.${kind}`), "utf8")
          : "";
      let [exitCode, reason]: [number | undefined, string | undefined] = [undefined, undefined];
      const exited = new Promise<number>((resolve) => exits.set(container.name, resolve)).then(
        (code) => (exitCode = code),
      );
      tell({ run: container.name, argv: containerArgv(folder, spec, container) });
      states.set(container.name, { running: {} });
      void report({ phase });
      for (let killed = false; exitCode === undefined; await Promise.race([exited, sleep(100)])) {
        const pid = Number(/"child-pid": (\d+)\D/.exec(file("info"))?.[1]);
        if (!pid || killed) continue;
        const limit = bytesOf(container.resources!.limits!.memory!);
        if (
          await processFolders(pid)
            .then((all) => all.length > 0 && exceedsMemory(pid, all, limit))
            .catch(() => false)
        )
          reason = "OOMKilled";
        killed = exitCode === undefined && (reason !== undefined || ending.signal.aborted);
        try {
          if (killed) process.kill(pid, "SIGKILL");
        } catch {
          // It has just ended.
        }
      }
      reason ??= exitCode === 0 ? "Completed" : "Error";
      states.set(container.name, { terminated: { exitCode, reason, message: file("log").slice(-2000) } });
      if (!ending.signal.aborted) await report({ phase });
      return exitCode;
    }

    async function mountVolumes() {
      writeFileSync(join(folder, "seccomp"), seccompFilter());
      for (const { name: volume, secret } of spec.volumes ?? []) {
        const path = join(folder, "volumes", volume);
        mkdirSync(path, { recursive: true });
        // As a kubelet leaves it: open to all, and not the pod's user's own.
        chmodSync(path, 0o777);
        while (secret && !ending.signal.aborted) {
          const found = await core.readNamespacedSecret({ namespace, name: secret.secretName! }).catch(() => sleep(20));
          if (!found) continue;
          for (const [key, value] of Object.entries(found.data!))
            writeFileSync(join(path, key), value, { encoding: "base64", mode: 0o644 });
          break;
        }
      }
    }

    async function connectNetwork() {
      const allowed = await allowedPorts(pod);
      for (const port of plugin.enforces === "yes" ? allowed : gatewayPorts) {
        const socket = join(folder, `${port}.sock`);
        const server = createServer({ allowHalfOpen: true }, (inner) => {
          if (!allowed.includes(port)) plugin.forbiddenConnections++;
          if (!allowed.includes(port) && plugin.enforces === "late") tell({ close: port });
          const outer = connect({ host: "127.0.0.1", port, allowHalfOpen: true, noDelay: true }).on("error", () =>
            inner.destroy(),
          );
          inner
            .on("error", () => outer.destroy())
            .pipe(outer)
            .pipe(inner);
        });
        await once(server.listen(socket), "listening");
        void gone.then(() => server.close());
        tell({ open: port, socket });
      }
    }

    async function start() {
      if (!node.hasRoom) return undefined;
      await core
        .createNamespacedPodBinding({ name, namespace, body: { metadata: { name }, target: { name: "node" } } })
        .catch(() => {});
      await Promise.all([mountVolumes(), connectNetwork()]);
      const missing = [...(spec.initContainers ?? []), ...spec.containers].find(({ image }) => !IMAGES[image!]);
      if (missing) {
        states.set(missing.name, {
          waiting: { reason: "ImagePullBackOff", message: `Back-off pulling image "${missing.image}"` },
        });
        return report({ phase: "Pending" });
      }
      for (const container of spec.initContainers ?? []) {
        if (ending.signal.aborted || (await runContainer(container, "Pending")) !== 0)
          return report({ phase: "Failed" });
      }
      return Promise.all(spec.containers.map((container) => runContainer(container, "Running")));
    }

    running.push(start());
    let ended: Promise<void> | undefined;
    async function end(status?: object) {
      ending.abort();
      await Promise.all(running);
      network.stdin.end();
      await gone;
      await removeFolder(folder);
      if (status) await report(status);
    }
    pods.set(metadata.uid!, { name, folder, end: (status) => (ended ??= end(status)) });
  }

  async function removePod({ metadata }: V1Pod) {
    await pods.get(metadata!.uid!)?.end();
    if (!pods.delete(metadata!.uid!)) return;
    await core
      .deleteNamespacedPod({ name: metadata!.name!, namespace: metadata!.namespace!, gracePeriodSeconds: 0 })
      .catch(() => {});
  }

  let isOpen = true;
  const informer = makeInformer(config, "/api/v1/pods", () => core.listPodForAllNamespaces());
  informer.on("add", (pod) => void runPod(pod));
  informer.on("update", (pod) => void (pod.metadata?.deletionTimestamp && removePod(pod)));
  informer.on("delete", (pod) => void removePod(pod));
  informer.on("error", () => void sleep(100).then(() => (isOpen ? informer.start() : undefined)));
  await informer.start();
  afterAll(async () => {
    isOpen = false;
    await informer.stop();
    await Promise.all([...pods.values()].map((pod) => pod.end()));
    await removeFolder(home);
  });

  return {
    plugin,
    node,
    /** The pod of a sandbox, while it is on the node. */
    podOf(sandbox: string) {
      const pod = informer.list().find(({ metadata }) => metadata?.annotations?.["remit/sandbox"] === sandbox);
      const held = pod && pods.get(pod.metadata!.uid!);
      return held && { ...held, spec: pod.spec! };
    },
  };
}

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import type { ProbeFinding } from "@remit/contracts";
import { describeEnd, succeeded } from "../boxes/end.ts";
import { createFolder, removeFolder } from "../boxes/folder.ts";
import { oldProbes, PROBE_PREFIX } from "../boxes/probe.ts";
import { ENVIRONMENT } from "../layout.ts";
import { SandboxError } from "../provider.ts";
import { startInPod } from "./box.ts";
import type { Cluster } from "./cluster.ts";
import { notEnforced, requirePolicies } from "./guards.ts";
import type { PodPlan } from "./plan.ts";
import { GRACE_MS, podOf, START_MS } from "./pod.ts";

const PROGRAMS = "git --version; tar --version; find /tmp; du --inodes /tmp";
const MIB = 1024 ** 2;
const PROBE: PodPlan = {
  boxes: [],
  limits: { memoryBytes: 256 * MIB, processes: 64, tempBytes: MIB, diskBytes: MIB, outputBytes: MIB, cpus: 1 },
  withHarnesses: false,
  archiveBytes: 0,
};

async function removeProbe(cluster: Cluster, id: string): Promise<void> {
  const folder = join(cluster.options.root, id);
  await podOf(cluster, id, folder).remove();
  await removeFolder(folder);
}

async function probe(cluster: Cluster, isControl: boolean): Promise<ProbeFinding | undefined> {
  const name = randomUUID();
  const id = PROBE_PREFIX + name;
  const folder = join(cluster.options.root, id);
  const pod = podOf(cluster, id, folder);
  await createFolder(folder);
  try {
    await pod.create({ ...PROBE, isControl }, await cluster.options.certifyProbe(name));
    const found = await pod.probe(isControl ? "reached" : "blocked");
    const chore = { command: ["/bin/sh", "-ec", PROGRAMS], workingDirectory: "/tmp", environment: ENVIRONMENT };
    const run = { limits: PROBE.limits, maxOutputBytes: MIB, timeoutMs: GRACE_MS };
    const end = await startInPod(pod, folder, { ...run, task: { do: "chore", alone: true, ...chore } }).ended;
    if (succeeded(end)) return found;
    throw new SandboxError(
      `A program did not run in the sandbox's image: ${describeEnd(end)}.`,
      "The operator must set REMIT_KUBERNETES_IMAGE to Remit's sandbox image.",
    );
  } finally {
    await removeProbe(cluster, id).catch(() => {});
  }
}

/** Two pods that differ by one label. Only if one reaches the canary and the other does not is a policy the cause. */
export async function checkCluster(cluster: Cluster): Promise<void> {
  await requirePolicies(cluster, `${PROBE_PREFIX}dry-run`, PROBE);
  for (const name of await oldProbes(cluster.options.root, 2 * START_MS)) await removeProbe(cluster, name);
  const probes = [probe(cluster, true), probe(cluster, false)];
  await Promise.allSettled(probes);
  const [control, confined] = await Promise.all(probes);
  if (confined !== "blocked") throw notEnforced();
  if (control === "reached") return;
  throw new SandboxError(
    "The gateway's canary port does not answer a pod that may reach it, so nothing shows that the network policy is enforced.",
    "The operator must set REMIT_GATEWAY_CANARY_PORT on every gateway, and expose it beside the gateway's own port.",
  );
}

import { hash } from "node:crypto";
import type { V1Container, V1ObjectMeta, V1Pod, V1Volume, V1VolumeMount } from "@kubernetes/client-node";
import { GIT_LIMITS } from "../boxes/git.ts";
import { AGENT_UID, INSIDE, NODE_COMMAND } from "../layout.ts";
import type { KubernetesOptions } from "./options.ts";
import { AGENT_BOX, type BoxPlan, KEPT_AT, type PodArea, type PodMount, type PodPlan } from "./plan.ts";

// The chart's admission policy and network policies name these too.
export const LABEL = { install: "remit/install", control: "remit/control" } as const;
export const SANDBOX_ANNOTATION = "remit/sandbox";
export const KEEPER = "keeper";
export const SETTINGS_FILE = "keeper.json";
/** What counts towards the disk limit. */
export const WORK_VOLUME = "work";
/** Above the range from which the kernel picks a port. */
export const PORTS = { join: 61_001, gateway: 61_002 };

const SETTINGS_FOLDER = "/run/keeper";
const MIB = 1024 ** 2;
const AREAS_OF: Record<string, PodArea[]> = {
  [WORK_VOLUME]: ["workspace", "output", "home"],
  given: ["history", "archive", "skills", "custom", "tools"],
};

// Node would leave orphans unreaped as a container's first process. With job control, the shell also ends the container
// if the agent stops Node instead of killing it.
const AS_INIT = ["/bin/bash", "--norc", "-c", 'ulimit -c 0; umask 022; set -m; "$@"; exit $?', "init"];
// The signal would open a debugger to any process of the container.
const ENTRY = [...AS_INIT, ...NODE_COMMAND, "--disable-sigusr1"];

export function podName({ installId }: KubernetesOptions, id: string): string {
  return `remit-${hash("sha256", `${installId}/${id}`).slice(0, 32)}`;
}

export function metadataOf(options: KubernetesOptions, id: string, isControl = false): V1ObjectMeta {
  return {
    name: podName(options, id),
    labels: { [LABEL.install]: options.installId, ...(isControl && { [LABEL.control]: "true" }) },
    annotations: { [SANDBOX_ANNOTATION]: id },
  };
}

function mountOf({ area, kind, target }: PodMount, within = ""): V1VolumeMount {
  const name = AREAS_OF[WORK_VOLUME]?.includes(area) ? WORK_VOLUME : "given";
  return { name, subPath: area + within, mountPath: target, readOnly: kind === "read" };
}

interface Sizes {
  memory: number;
  reserved: number;
  cpus: number;
}

function container(
  name: string,
  image: string,
  { memory, reserved, cpus }: Sizes,
  rest: Partial<V1Container>,
): V1Container {
  return {
    name,
    image,
    workingDir: "/",
    terminationMessagePolicy: "FallbackToLogsOnError",
    resources: {
      limits: { memory: String(memory), cpu: String(cpus) },
      requests: { memory: String(reserved), cpu: name === AGENT_BOX ? "250m" : "10m" },
    },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    ...rest,
  };
}

/** A volume's own folder is root's, and git trusts only a workspace that its user owns. So each area is a folder in one. */
function prepare({ image }: KubernetesOptions, plan: PodPlan): V1Container {
  const folders = Object.entries(AREAS_OF).flatMap(([volume, areas]) => areas.map((area) => `/run/${volume}/${area}`));
  const tools = "/run/given/tools";
  const copying = [
    `mkdir ${tools}/remit`,
    `cp -R ${INSIDE.node} /etc/passwd /etc/group ${tools}/`,
    `cp -R ${INSIDE.runner} ${plan.withHarnesses ? INSIDE.harnesses : ""} ${tools}/remit/`,
  ];
  return container(
    "prepare",
    image,
    { memory: 512 * MIB, reserved: 16 * MIB, cpus: 1 },
    {
      command: ["/bin/sh", "-ec", [`mkdir ${folders.join(" ")}`, ...(plan.image ? copying : [])].join("\n")],
      volumeMounts: Object.keys(AREAS_OF).map((name) => ({ name, mountPath: `/run/${name}` })),
    },
  );
}

function keeper({ image }: KubernetesOptions, { limits }: PodPlan): V1Container {
  const areas = Object.entries(KEPT_AT).map(([area, target]) =>
    mountOf({ area: area as PodArea, kind: "write", target }),
  );
  return container(
    KEEPER,
    image,
    { memory: GIT_LIMITS.memoryBytes, reserved: 128 * MIB, cpus: limits.cpus },
    {
      command: [...ENTRY, `${INSIDE.runner}/src/pod/keeper.ts`, `${SETTINGS_FOLDER}/${SETTINGS_FILE}`],
      volumeMounts: [
        { name: `tmp-${KEEPER}`, mountPath: "/tmp" },
        { name: "settings", mountPath: SETTINGS_FOLDER, readOnly: true },
        ...areas,
      ],
    },
  );
}

function box(options: KubernetesOptions, { limits, image }: PodPlan, { name, mounts, isRunner }: BoxPlan): V1Container {
  const lacking = { "/node": INSIDE.node, "/remit": "/opt/remit", "/passwd": "/etc/passwd", "/group": "/etc/group" };
  const tools = Object.entries(lacking).map(([within, target]) =>
    mountOf({ area: "tools", kind: "read", target }, within),
  );
  const memory = isRunner ? limits.memoryBytes : GIT_LIMITS.memoryBytes;
  // One box works at a time, so the agent's reservation serves them all.
  const sizes = { memory, reserved: name === AGENT_BOX ? memory : 16 * MIB, cpus: limits.cpus };
  return container(name, (isRunner && image) || options.image, sizes, {
    command: [...ENTRY, `${INSIDE.runner}/src/pod/box.ts`, name, String(PORTS.join)],
    volumeMounts: [
      { name: `tmp-${name}`, mountPath: "/tmp" },
      ...mounts.map((mount) => mountOf(mount)),
      ...(isRunner && image ? tools : []),
    ],
  });
}

function volumesOf(secretName: string, { limits, boxes, archiveBytes }: PodPlan): V1Volume[] {
  const temp = (name: string, bytes: number): V1Volume => ({
    name: `tmp-${name}`,
    emptyDir: { medium: "Memory", sizeLimit: String(bytes) },
  });
  return [
    // Past this the kubelet evicts the pod, and its work is lost. The worker's own measure should come first.
    { name: WORK_VOLUME, emptyDir: { sizeLimit: String(limits.diskBytes + 2048 * MIB) } },
    { name: "given", emptyDir: { sizeLimit: String(limits.diskBytes + archiveBytes + 2048 * MIB) } },
    { name: "settings", secret: { secretName, defaultMode: 0o440 } },
    temp(KEEPER, GIT_LIMITS.tempBytes),
    ...boxes.map(({ name, isRunner }) => temp(name, (isRunner ? limits : GIT_LIMITS).tempBytes)),
  ];
}

export function podManifest(
  options: KubernetesOptions,
  id: string,
  plan: PodPlan,
): V1Pod & Required<Pick<V1Pod, "spec">> {
  return {
    metadata: metadataOf(options, id, plan.isControl),
    spec: {
      restartPolicy: "Never",
      terminationGracePeriodSeconds: 1,
      serviceAccountName: "sandbox",
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      hostname: "sandbox",
      dnsPolicy: "None",
      dnsConfig: { nameservers: ["127.0.0.1"] },
      ...(options.runtimeClass && { runtimeClassName: options.runtimeClass }),
      securityContext: {
        runAsNonRoot: true,
        runAsUser: AGENT_UID,
        runAsGroup: AGENT_UID,
        fsGroup: AGENT_UID,
        seccompProfile: { type: "RuntimeDefault" },
      },
      initContainers: [prepare(options, plan)],
      containers: [keeper(options, plan), ...plan.boxes.map((one) => box(options, plan, one))],
      volumes: volumesOf(podName(options, id), plan),
    },
  };
}

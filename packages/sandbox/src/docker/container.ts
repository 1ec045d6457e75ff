import type Docker from "dockerode";
import { type BoxLimits, SPARE_PROCESSES } from "../boxes/engine.ts";
import { AGENT_UID, ENVIRONMENT } from "../layout.ts";

export interface ContainerPlan {
  image: string;
  labels: Record<string, string>;
  volumes: { name: string; target: string; kind: "read" | "write"; labels: Record<string, string> }[];
  limits: BoxLimits;
  command: string[];
  workingDirectory: string;
  environment?: Record<string, string>;
  runtime?: string | undefined;
  /** Its volumes are then read-only, and it runs nothing but du. */
  opensClosedFolders?: boolean;
  hasInput?: boolean;
}

const SHARED_MEMORY_BYTES = 64 * 1024 * 1024;

// Bash stays as the first process, and so reaps whatever is orphaned.
const FIRST_PROCESS = 'umask 022; mkdir -p "$HOME"; "$@"; exit';

/** Every container of a sandbox is made from this, and none is given anything of the host. */
export function containerOptions(plan: ContainerPlan): Docker.ContainerCreateOptions {
  const { memoryBytes, processes, tempBytes, diskBytes, cpus } = plan.limits;
  const environment = { ...plan.environment, ...ENVIRONMENT, PATH: plan.environment?.PATH ?? ENVIRONMENT.PATH };
  return {
    Image: plan.image,
    Labels: plan.labels,
    Entrypoint: ["/bin/bash", "--norc", "-c", FIRST_PROCESS, "sandbox"],
    Cmd: plan.command,
    Env: Object.entries(environment).map(([name, value]) => `${name}=${value}`),
    WorkingDir: plan.workingDirectory,
    Hostname: "sandbox",
    User: plan.opensClosedFolders ? "0:0" : `${AGENT_UID}:${AGENT_UID}`,
    Healthcheck: { Test: ["NONE"] },
    AttachStdout: true,
    AttachStderr: true,
    // The engine closes it when the worker's connection goes, and the runner then exits.
    ...(plan.hasInput && { AttachStdin: true, OpenStdin: true, StdinOnce: true }),
    HostConfig: {
      NetworkMode: "none",
      ExtraHosts: ["sandbox:127.0.0.1"],
      IpcMode: "private",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      CapAdd: plan.opensClosedFolders ? ["DAC_OVERRIDE"] : [],
      SecurityOpt: ["no-new-privileges"],
      Runtime: plan.runtime,
      Memory: memoryBytes,
      MemorySwap: memoryBytes,
      PidsLimit: processes + SPARE_PROCESSES,
      // As a quota, since the engine refuses a number of processors that it does not have.
      ...(cpus && { CpuPeriod: 100_000, CpuQuota: cpus * 100_000 }),
      ShmSize: SHARED_MEMORY_BYTES,
      Tmpfs: { "/tmp": `rw,exec,nosuid,nodev,mode=1777,size=${tempBytes}` },
      Ulimits: [
        { Name: "core", Soft: 0, Hard: 0 },
        ...(diskBytes ? [{ Name: "fsize", Soft: diskBytes, Hard: diskBytes }] : []),
      ],
      // What it prints is not redacted, so the engine may not keep it.
      LogConfig: { Type: "none", Config: {} },
      Mounts: plan.volumes.map(({ name, target, kind, labels }) => ({
        Type: "volume",
        Source: name,
        Target: target,
        ReadOnly: kind === "read",
        VolumeOptions: { NoCopy: false, Labels: labels, DriverConfig: { Name: "local", Options: {} } },
      })),
    },
  };
}

import { isAbsolute, join, resolve } from "node:path";
import { Name, type SandboxCredential } from "@remit/contracts";
import type { KubernetesSettings, ProviderOptions, SandboxLimits } from "@remit/sandbox/options";
import { z } from "zod";
import { List, whole } from "./setting-types.ts";

const USUAL_BASE_IMAGE = "node:24-bookworm";
const REFERENCE = /^\w[\w.:/@-]*$/;

const ListedImage = z
  .string()
  .transform((entry) => entry.split("=").map((part) => part.trim()))
  .refine(
    ([name, reference = "", ...more]) => Name.safeParse(name).success && REFERENCE.test(reference) && more.length === 0,
    {
      error: "must be names and their images, such as python=python:3.13,go=golang:1.26",
    },
  );

export const SandboxEnvironment = z.object({
  REMIT_SANDBOX: z
    .enum(["bubblewrap", "docker", "kubernetes"], { error: "must be bubblewrap, docker or kubernetes" })
    .default("bubblewrap"),
  REMIT_SANDBOX_MEMORY_MB: whole(256, 1_048_576).default(4096),
  REMIT_SANDBOX_PROCESSES: whole(64, 65_536).default(1024),
  REMIT_SANDBOX_DISK_MB: whole(16, 16_777_216).default(20_480),
  REMIT_SANDBOX_OUTPUT_MB: whole(1, 1_048_576).default(256),
  REMIT_SANDBOX_CPUS: whole(1, 1024).default(4),
  REMIT_SANDBOX_IMAGES: List.pipe(z.array(ListedImage)),
  REMIT_TOOLCHAINS: List.pipe(
    z.array(z.string().refine(isAbsolute, { error: "must be absolute folders, separated by commas" })),
  ),
  REMIT_BWRAP: z.string().optional(),
  REMIT_HARNESS_DIR: z.string().optional(),
  DOCKER_HOST: z.string().optional(),
  REMIT_DOCKER_BASE_IMAGE: z
    .string()
    .regex(REFERENCE, { error: "must be an image, such as node:24-bookworm" })
    .default(USUAL_BASE_IMAGE),
  REMIT_DOCKER_RUNTIME: z.string().optional(),
});

export interface SandboxSettings {
  sandbox: ProviderOptions["provider"];
  sandboxLimits: SandboxLimits;
  /** The names that an agent may give as its image, and what each stands for. */
  images: Map<string, string>;
  /** Folders of the host that a sandbox sees, read-only. */
  toolchains: string[];
  bwrap: string | undefined;
  /** Holds the folders that custom harnesses may name. */
  harnessDir: string | undefined;
  docker: Pick<ProviderOptions, "dockerHost" | "baseImage" | "runtime">;
}

export function sandboxSettingsOf(env: z.infer<typeof SandboxEnvironment>): SandboxSettings {
  if (env.REMIT_SANDBOX === "bubblewrap" && env.REMIT_SANDBOX_IMAGES.length > 0) {
    throw new Error("REMIT_SANDBOX_IMAGES is set, but bubblewrap runs no image. Set REMIT_SANDBOX=docker.");
  }
  const memoryBytes = env.REMIT_SANDBOX_MEMORY_MB * 2 ** 20;
  return {
    sandbox: env.REMIT_SANDBOX,
    sandboxLimits: {
      memoryBytes,
      processes: env.REMIT_SANDBOX_PROCESSES,
      tempBytes: memoryBytes / 4,
      diskBytes: env.REMIT_SANDBOX_DISK_MB * 2 ** 20,
      outputBytes: env.REMIT_SANDBOX_OUTPUT_MB * 2 ** 20,
      cpus: env.REMIT_SANDBOX_CPUS,
    },
    images: new Map(env.REMIT_SANDBOX_IMAGES as [string, string][]),
    toolchains: env.REMIT_TOOLCHAINS.map((folder) => resolve(folder)),
    bwrap: env.REMIT_BWRAP,
    harnessDir: env.REMIT_HARNESS_DIR && resolve(env.REMIT_HARNESS_DIR),
    docker: { dockerHost: env.DOCKER_HOST, baseImage: env.REMIT_DOCKER_BASE_IMAGE, runtime: env.REMIT_DOCKER_RUNTIME },
  };
}

/** For work that needs no install. */
export function readDockerSettings(environment: Record<string, string | undefined>): SandboxSettings["docker"] {
  const { DOCKER_HOST, REMIT_DOCKER_BASE_IMAGE } = environment;
  return { dockerHost: DOCKER_HOST || undefined, baseImage: REMIT_DOCKER_BASE_IMAGE || USUAL_BASE_IMAGE };
}

export function sandboxOptions({
  dataDir,
  bwrap,
  harnessDir,
  toolchains = [],
}: Pick<SandboxSettings, "bwrap"> & { dataDir: string; harnessDir?: string; toolchains?: string[] }): {
  root: string;
  socketDir: string;
  hide: string[];
  bwrap: string | undefined;
  harnessDir: string | undefined;
  toolchains: string[];
} {
  return {
    root: join(dataDir, "sandboxes"),
    socketDir: join(dataDir, "gateway"),
    hide: [dataDir],
    bwrap,
    harnessDir,
    toolchains,
  };
}

export function providerOptions(
  settings: SandboxSettings & { dataDir: string; kubernetes?: KubernetesSettings | undefined },
  installId: string,
): ProviderOptions {
  const common = { ...sandboxOptions(settings), installId };
  const certifyProbe = async (name: string): Promise<SandboxCredential> =>
    (await import("../workload/certify.ts")).certifyProbe({ installId, settings }, name);
  const kubernetes = settings.kubernetes && { ...common, ...settings.kubernetes, certifyProbe };
  return { ...common, ...settings.docker, kubernetes, provider: settings.sandbox };
}

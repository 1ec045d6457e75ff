import type { KubernetesOptions } from "./kubernetes/options.ts";

export type { KubernetesSettings } from "./kubernetes/options.ts";
export type { SandboxLimits } from "./provider.ts";

export interface BubblewrapOptions {
  /** Holds the sandboxes' state, one folder for each id. */
  root: string;
  /** Holds the gateways' sockets and nothing else, since every sandbox sees it. */
  socketDir: string;
  /** Never visible, even under a mounted path. */
  hide: string[];
  /** By default REMIT_BWRAP, or `bwrap` on PATH. */
  bwrap?: string;
  /** Holds the folders that custom harnesses may name. */
  harnessDir?: string;
  /** Folders of the host that setup and the agent see, read-only and on their PATH. */
  toolchains?: string[];
  /** Where `check` keeps the runner's compiled code, so that sandboxes start sooner. */
  compiledDir?: string;
}

export interface DockerOptions {
  /** Holds the sandboxes' logs and progress, one folder for each id. Their files are in the engine's volumes. */
  root: string;
  /** Where the worker finds the gateways. No container is given it. */
  socketDir: string;
  /** Labels all that this install makes in the engine. */
  installId: string;
  /** As DOCKER_HOST. By default, that of the `docker` command's current context. */
  dockerHost?: string | undefined;
  /** Has Node 24 in /usr/local, and bash, git, tar and the GNU tools. */
  baseImage: string;
  /** Such as gVisor's `runsc`. */
  runtime?: string | undefined;
  harnessDir?: string | undefined;
  toolchains?: string[];
}

export interface ProviderOptions extends BubblewrapOptions, Omit<DockerOptions, "harnessDir"> {
  provider: "bubblewrap" | "docker" | "kubernetes";
  kubernetes?: KubernetesOptions | undefined;
}

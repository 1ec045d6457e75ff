import type { SandboxCredential } from "@remit/contracts";

export interface KubernetesSettings {
  namespace: string;
  /** Has Node, the runner and the harnesses, where the layout says. */
  image: string;
  runtimeClass: string | undefined;
  /** Without it, the worker uses its own pod's service account. */
  configFile: string | undefined;
  gateway: { host: string; port: number; canaryPort: number };
}

export interface KubernetesOptions extends KubernetesSettings {
  /** Holds the sandboxes' folders. Every worker and gateway must see the same one. */
  root: string;
  installId: string;
  harnessDir?: string | undefined;
  /** Gives an identity that belongs to no run. */
  certifyProbe(name: string): Promise<SandboxCredential>;
}

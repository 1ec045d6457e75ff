import { resolve } from "node:path";
import type { KubernetesSettings } from "@remit/sandbox/options";
import { z } from "zod";
import type { GatewaySettings } from "./gateway-settings.ts";

const ObjectName = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, { error: "must be the name of a Kubernetes object" });

export const KubernetesEnvironment = z.object({
  REMIT_KUBERNETES_NAMESPACE: ObjectName.default("remit-sandboxes"),
  REMIT_KUBERNETES_IMAGE: z.string().optional(),
  REMIT_KUBERNETES_RUNTIME_CLASS: ObjectName.optional(),
  REMIT_KUBERNETES_CONFIG_FILE: z.string().optional(),
});

type Environment = z.infer<typeof KubernetesEnvironment> & { REMIT_SANDBOX: string; REMIT_TOOLCHAINS: string[] };

/** Undefined unless that provider is chosen. */
export function kubernetesSettingsOf(
  env: Environment,
  { address, canaryPort }: GatewaySettings,
): KubernetesSettings | undefined {
  if (env.REMIT_SANDBOX !== "kubernetes") return undefined;
  const image = env.REMIT_KUBERNETES_IMAGE;
  if (!image || !address || !canaryPort) {
    throw new Error(
      "REMIT_SANDBOX=kubernetes needs REMIT_KUBERNETES_IMAGE, REMIT_GATEWAY_URL and REMIT_GATEWAY_CANARY_PORT.",
    );
  }
  if (env.REMIT_TOOLCHAINS.length > 0) {
    throw new Error(
      "REMIT_TOOLCHAINS is set, but a pod sees no folder of the worker's. List an image in REMIT_SANDBOX_IMAGES.",
    );
  }
  return {
    namespace: env.REMIT_KUBERNETES_NAMESPACE,
    image,
    runtimeClass: env.REMIT_KUBERNETES_RUNTIME_CLASS,
    configFile: env.REMIT_KUBERNETES_CONFIG_FILE && resolve(env.REMIT_KUBERNETES_CONFIG_FILE),
    gateway: { ...address, canaryPort },
  };
}

import { ApiException, CoreV1Api, KubeConfig, NetworkingV1Api } from "@kubernetes/client-node";
import { SandboxError } from "../provider.ts";
import type { KubernetesOptions } from "./options.ts";

const ANSWER_MS = 20_000;

export interface Cluster {
  options: KubernetesOptions;
  core: CoreV1Api;
  networking: NetworkingV1Api;
}

/** Never a default kubeconfig, whose context could be any cluster at all. */
export function openCluster(options: KubernetesOptions): Cluster {
  const config = new KubeConfig();
  if (options.configFile) config.loadFromFile(options.configFile);
  else if (process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else {
    throw new SandboxError(
      "This worker is not in a Kubernetes cluster.",
      "Set REMIT_KUBERNETES_CONFIG_FILE to a kubeconfig.",
    );
  }
  return { options, core: config.makeApiClient(CoreV1Api), networking: config.makeApiClient(NetworkingV1Api) };
}

/** The client would wait five minutes. */
export function promptly<Value>(call: Promise<Value>): Promise<Value> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error("the API server did not answer")), ANSWER_MS);
  return Promise.race([call, late.promise]).finally(() => clearTimeout(timer));
}

export function unlessGone(error: unknown): null {
  if (error instanceof ApiException && error.code === 404) return null;
  throw error;
}

/** The API server's own words. The exception's message has every header in it too. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof ApiException)) {
    const { message, cause } = error instanceof Error ? error : new Error(String(error));
    return cause instanceof Error ? `${message} (${cause.message})` : message;
  }
  try {
    return (JSON.parse(String(error.body)) as { message: string }).message.replace(/\.$/, "");
  } catch {
    return `the API server answered ${error.code}`;
  }
}

export function asSandboxError(error: unknown): SandboxError {
  if (error instanceof SandboxError) return error;
  return new SandboxError(
    `A sandbox could not be made on Kubernetes: ${reasonOf(error)}.`,
    "The operator must check that the worker reaches the API server, and that its settings match the Helm chart's values.",
  );
}

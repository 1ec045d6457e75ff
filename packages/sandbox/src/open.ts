import { createBubblewrapProvider } from "./bubblewrap/provider.ts";
import { BUILT_IN_HARNESSES } from "./harnesses/pins.ts";
import type { ProviderOptions } from "./options.ts";
import type { SandboxProvider } from "./provider.ts";

/** Builds an image with every built-in harness, for a cluster. */
export async function buildFullImage(
  options: Pick<ProviderOptions, "dockerHost" | "baseImage">,
  tag: string,
): Promise<void> {
  const [{ asSandboxError, openEngine }, { ensureImage }] = await Promise.all([
    import("./docker/client.ts"),
    import("./docker/image.ts"),
  ]);
  try {
    await ensureImage(await openEngine(options), {
      baseImage: options.baseImage,
      harnesses: BUILT_IN_HARNESSES,
      tag,
    });
  } catch (error) {
    throw asSandboxError(error);
  }
}

/** An engine's client takes a while to load, so only the chosen one is. */
export async function openProvider(options: ProviderOptions): Promise<SandboxProvider> {
  if (options.provider === "docker") return (await import("./docker/provider.ts")).createDockerProvider(options);
  if (options.provider === "kubernetes") {
    if (!options.kubernetes) throw new Error("The Kubernetes provider has no settings.");
    return (await import("./kubernetes/provider.ts")).createKubernetesProvider(options.kubernetes);
  }
  return createBubblewrapProvider(options);
}

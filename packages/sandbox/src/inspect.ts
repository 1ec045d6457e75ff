import { findBubblewrap } from "./bubblewrap/programs.ts";
import { toolchainsFor } from "./bubblewrap/toolchains.ts";
import { alteredPrograms, hostBuild } from "./harnesses/find.ts";
import { type BuiltInHarness, PINNED } from "./harnesses/pins.ts";
import type { ProviderOptions } from "./options.ts";
import { SandboxError } from "./provider.ts";

// These only read. Each gives what it found, or null if it cannot tell from here, or throws a SandboxError.

export async function inspectHarness(harness: BuiltInHarness): Promise<string | null> {
  if (process.platform !== "linux") return null;
  const { title, version } = PINNED[harness];
  const altered = await alteredPrograms(hostBuild(harness));
  if (altered.length === 0) return `${title} ${version} has its pinned digest.`;
  throw new SandboxError(
    `${altered.join(" and ")} is not the pinned program.`,
    "Install Remit again, or run `npm ci` in a clone.",
  );
}

export async function inspectProvider(options: Omit<ProviderOptions, "installId">): Promise<string | null> {
  if (options.provider === "kubernetes") return null;
  if (options.provider === "bubblewrap") {
    toolchainsFor(options.toolchains ?? [], [...options.hide, options.root]);
    return `bubblewrap is at ${findBubblewrap(options.bwrap)}.`;
  }
  const [{ asSandboxError, openEngine }, { requireFitEngine }] = await Promise.all([
    import("./docker/client.ts"),
    import("./docker/check.ts"),
  ]);
  try {
    await requireFitEngine(await openEngine(options), options);
    return "Docker answers, and has seccomp and limits.";
  } catch (error) {
    throw asSandboxError(error);
  }
}

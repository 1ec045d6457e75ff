import { setTimeout as sleep } from "node:timers/promises";
import { SandboxError, type SandboxProvider } from "@remit/sandbox";
import { type Platform, writeReport } from "@remit/services";

const BEAT_MS = 15_000;
const SANDBOX_AGAIN_MS = { passed: 86_400_000, failed: 5 * 60_000 };
/** A worker that lives only briefly, as in a demo, asks nobody anything. */
const ADVISORIES_MS = 30 * 60_000;

export interface SandboxChecks {
  /** Throws SandboxError. A failed check is made again for each run, so a fix needs no restart. */
  require(this: void): Promise<void>;
  repeatIfDue(): Promise<void>;
}

export function sandboxChecks({ settings, log }: Platform, provider: SandboxProvider): SandboxChecks {
  let [passed, dueAt] = [false, 0];
  let checking: Promise<void> | undefined;
  async function check(): Promise<void> {
    const found = await provider.check();
    [passed, dueAt] = [found.ok, Date.now() + SANDBOX_AGAIN_MS[found.ok ? "passed" : "failed"]];
    await writeReport(settings.dataDir, "sandbox", { provider: provider.name, check: found }).catch((err: unknown) =>
      log.warn({ err }, "the sandbox's check could not be reported"),
    );
    if (!found.ok) throw new SandboxError(found.cause, found.fix);
  }
  const once = (): Promise<void> => (checking ??= check().finally(() => (checking = undefined)));
  return {
    require: async () => (passed ? undefined : once()),
    repeatIfDue: async () => (Date.now() < dueAt ? undefined : once()),
  };
}

/** Leaves in the data folder what `remit doctor` reads: that a worker lives, how a sandbox fared, and what is known against Remit's packages. */
export async function reportUntil(closing: AbortSignal, platform: Platform, sandbox: SandboxChecks): Promise<void> {
  const warn = (err: unknown): void => platform.log.warn({ err }, "a check of the install failed");
  const beat = (stopped: boolean): Promise<void> =>
    writeReport(platform.settings.dataDir, "worker", { stopped }).catch(warn);
  const advisories = setInterval(() => {
    import("@remit/services/advisories").then(({ watchAdvisories }) => watchAdvisories(platform, closing)).catch(warn);
  }, ADVISORIES_MS);
  await beat(false);
  while (await sleep(BEAT_MS, true, { signal: closing }).catch(() => false)) {
    await beat(false);
    // It can take minutes, as when an image is pulled.
    sandbox.repeatIfDue().catch(warn);
  }
  clearInterval(advisories);
  await beat(true);
}

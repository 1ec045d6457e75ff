import type { PeoplePlatform } from "@remit/services";
import { note, withProgress } from "../../bootstrap/progress.js";
import type { Environment } from "../local/data-folder.ts";

export type Services = typeof import("@remit/services");

/** Services take a while to load, so only the commands that need a platform load them. */
export async function withPlatform<Result>(
  environment: Environment,
  work: (services: Services, platform: PeoplePlatform) => Promise<Result>,
): Promise<Result> {
  const services = await import("@remit/services");
  const platform = await services.openPlatform(services.readSettings(environment), "cli");
  try {
    return await work(services, platform);
  } finally {
    await platform.close();
  }
}

/** Why no sandbox can be made and how to fix it, or null when one can. */
export async function sandboxProblem(environment: Environment): Promise<string | null> {
  const { providerOptions, readKeys, readSettings, writeReport } = await import("@remit/services/start");
  const { openProvider } = await import("@remit/sandbox");
  const settings = readSettings(environment);
  const provider = await openProvider(providerOptions(settings, readKeys(settings.dataDir).installId));
  // The first time, that pulls an image and builds on it.
  const check = await (provider.name === "docker"
    ? withProgress("Trying a sandbox in Docker", () => provider.check())
    : provider.check());
  await writeReport(settings.dataDir, "sandbox", { provider: provider.name, check });
  if (!check.ok) return `No sandbox can be made on this machine. ${check.cause}\nTo fix it: ${check.fix}`;
  for (const warning of check.warnings) note(`Note: ${warning}`);
  return null;
}

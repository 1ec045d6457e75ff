import { reportFailure } from "./log.ts";
import { openPlatform, type Platform } from "./platform.ts";
import { readSettings } from "./settings.ts";

/** The life of a server process. It ends on a signal, or when the launcher that started it has gone. */
export async function serve(
  name: "gateway" | "worker",
  start: (platform: Platform) => Promise<{ stop(): Promise<void> }>,
): Promise<void> {
  const told = new Promise((resolve) => {
    for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, resolve);
  });
  try {
    const platform = await openPlatform(readSettings(process.env), name);
    const server = await start(platform);
    platform.log.info("ready");
    if (process.connected) process.send?.("ready");
    await told;
    await server.stop();
    await platform.close();
    process.exit(0);
  } catch (error) {
    reportFailure(`The ${name} stopped`, error);
    process.exit(1);
  }
}

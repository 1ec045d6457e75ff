import { join } from "node:path";
import { CHECKOUT, runInReusedProcess } from "./reuse.ts";

export interface Server {
  /** All that it has written so far. */
  log(): string;
  stop(signal?: "SIGTERM" | "SIGINT" | "SIGKILL"): Promise<void>;
}

/** Starts the real gateway or worker in a process of its own. */
export async function startServer(name: "gateway" | "worker", env: Record<string, string>): Promise<Server> {
  const server = runInReusedProcess({
    entry: join(CHECKOUT, `apps/${name}/src/main.ts`),
    env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env },
    isServer: true,
  });
  const log = (): string => server.output.stdout + server.output.stderr;
  const message = await Promise.race([server.message, server.ended]);
  if (message !== "ready") throw new Error(`The ${name} did not start: ${log()}`);
  return {
    log,
    async stop(signal = "SIGTERM") {
      server.kill(signal);
      await server.ended;
    },
  };
}

import { afterAll, expect } from "vitest";
import { startStack } from "../../../web/test/support/stack.ts";
import { freePort } from "../../src/local/ports.ts";
import { remit } from "./command.ts";
import { listen } from "./listen.ts";

/** A stack whose API listens on loopback. Call it at the top level. */
export async function startServedStack(env: Record<string, string> = {}) {
  const port = await freePort();
  const stack = await startStack({ REMIT_PORT: String(port), ...env });
  const server = await listen(port, stack.request);
  afterAll(() => server.close().closeAllConnections());
  return { ...stack, url: stack.platform.settings.publicUrl };
}

/** Runs commands with these settings. A line is split at its spaces, and further arguments are kept whole. */
export function commandsWith(env: Record<string, string>) {
  async function run(status: number, line: string, more: string[]) {
    const result = await remit([...line.split(" "), ...more], { env });
    expect(result.status, result.stderr).toBe(status);
    return result;
  }
  return {
    text: async (line: string, ...more: string[]) => (await run(0, line, more)).stdout,
    json: async (line: string, ...more: string[]) => JSON.parse((await run(0, line, [...more, "--json"])).stdout),
    failure: async (line: string, ...more: string[]) => (await run(1, line, more)).stderr,
  };
}

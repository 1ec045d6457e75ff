import { execFile } from "node:child_process";
import { promisify } from "node:util";
import Docker from "dockerode";
import type { DockerOptions } from "../options.ts";
import { SandboxError } from "../provider.ts";

export const LABEL = { install: "remit.install", sandbox: "remit.sandbox", role: "remit.role" } as const;

const USUAL_HOST = "unix:///var/run/docker.sock";

/** Docker Desktop, Colima and OrbStack each put their socket elsewhere, and say where in a context. */
async function hostOfContext(): Promise<string> {
  const { PATH, HOME } = process.env;
  const args = ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"];
  const found = await promisify(execFile)("docker", args, { env: { PATH, HOME }, timeout: 10_000 }).catch(() => null);
  return found?.stdout.trim() || USUAL_HOST;
}

export async function openEngine({ dockerHost }: Pick<DockerOptions, "dockerHost">): Promise<Docker> {
  const socketPath = /^unix:\/\/(\/.+)$/.exec(dockerHost ?? (await hostOfContext()))?.[1];
  // The library would otherwise take a host from the environment.
  if (socketPath) return new Docker({ socketPath, host: undefined, protocol: "http" });
  throw new SandboxError(
    "Remit reaches Docker only through a Unix socket.",
    "Set DOCKER_HOST to one, such as unix:///var/run/docker.sock. `ssh -L` can bring another machine's here.",
  );
}

export const statusOf = (error: unknown): number | undefined => (error as { statusCode?: number }).statusCode;

/** For a call whose subject may have gone already. */
export function unlessGone(error: unknown): null {
  if (statusOf(error) === 404) return null;
  throw error;
}

export function asSandboxError(error: unknown): SandboxError {
  if (error instanceof SandboxError) return error;
  const { code, syscall, address = "its socket", message } = error as NodeJS.ErrnoException & { address?: string };
  if (syscall === "connect" && code === "EACCES") {
    return new SandboxError(`This account may not use Docker at ${address}.`, "Add it to the socket's group.");
  }
  if (syscall === "connect") {
    return new SandboxError(`Docker does not answer at ${address}.`, "Start Docker, or set DOCKER_HOST to its socket.");
  }
  return new SandboxError(
    `Docker could not make a sandbox: ${message.trim().replace(/\.$/, "")}.`,
    "Check the engine's log, and that its disk has room.",
  );
}

import { closeSync, constants, openSync, readdirSync } from "node:fs";
// oxlint-disable-next-line no-restricted-imports -- Only to the gateways' own socket files.
import { connect, type Socket } from "node:net";
import { join } from "node:path";

const MAX_ADDRESS_BYTES = 100;

/**
 * A name for a socket that fits a Unix socket address, however long the folder's path is. It is valid in this process
 * only. Release it after the server has closed, because closing unlinks the socket by this name.
 */
export function socketPath(socketDir: string, name: string): { path: string; release(): void } {
  const path = join(socketDir, name);
  if (Buffer.byteLength(path) <= MAX_ADDRESS_BYTES) return { path, release: () => {} };
  if (process.platform !== "linux") {
    throw new Error(`${path} is too long for a socket. Set REMIT_DATA_DIR to a shorter path.`);
  }
  let folder: number | null = openSync(socketDir, constants.O_RDONLY | constants.O_DIRECTORY);
  return {
    path: `/proc/self/fd/${folder}/${name}`,
    release: () => {
      if (folder !== null) closeSync(folder);
      folder = null;
    },
  };
}

/** One for each gateway that serves this folder, or was killed while it did. */
export function gatewaySockets(socketDir: string): string[] {
  return readdirSync(socketDir).filter((name) => name.endsWith(".sock"));
}

/** Gives the system's error code if nothing answers. */
export function connectSocket(socketDir: string, name: string): Promise<Socket | string> {
  const address = socketPath(socketDir, name);
  return new Promise<Socket | string>((resolve) => {
    const socket = connect({ path: address.path, allowHalfOpen: true }, () => resolve(socket));
    socket.on("error", ({ code = "failed" }: NodeJS.ErrnoException) => resolve(code));
  }).finally(() => address.release());
}

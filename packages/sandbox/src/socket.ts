import { closeSync, constants, openSync } from "node:fs";
import { join } from "node:path";

export const SOCKET_NAME = "gateway.sock";
const MAX_ADDRESS_BYTES = 100;

/**
 * A name for the gateway's socket that fits a Unix socket address, however long the folder's path is. It is valid in
 * this process only. Release it after the server has closed, because closing unlinks the socket by this name.
 */
export function listenPath(socketDir: string): { path: string; release(): void } {
  const path = join(socketDir, SOCKET_NAME);
  if (Buffer.byteLength(path) <= MAX_ADDRESS_BYTES) return { path, release: () => {} };
  let folder: number | null = openSync(socketDir, constants.O_RDONLY | constants.O_DIRECTORY);
  return {
    path: `/proc/self/fd/${folder}/${SOCKET_NAME}`,
    release: () => {
      if (folder !== null) closeSync(folder);
      folder = null;
    },
  };
}

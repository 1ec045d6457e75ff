import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { connect, type NetConnectOpts, type Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";

/** Opens a new connection to a gateway, which can be half closed. It rejects while none answers. */
export type Dial = () => Promise<Duplex>;

export async function tryToConnect(where: NetConnectOpts): Promise<Socket | null> {
  const socket = connect({ ...where, allowHalfOpen: true }).on("error", () => {});
  return once(socket, "connect").then(
    () => socket,
    () => null,
  );
}

/** Each gateway has a socket in the folder. A run stays with one for as long as that answers. */
export function dialSockets(folder: string): Dial {
  let last: string | undefined;
  return async () => {
    const again = last && (await tryToConnect({ path: last }));
    if (again) return again;
    const names = (await readdir(folder)).filter((name) => name.endsWith(".sock"));
    for (const name of [...names.splice(Math.floor(Math.random() * names.length)), ...names]) {
      const socket = await tryToConnect({ path: (last = join(folder, name)) });
      if (socket) return socket;
    }
    throw new Error("No gateway answers.");
  };
}

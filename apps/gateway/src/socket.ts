import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, rename, rm } from "node:fs/promises";
import type { Server } from "node:http";
import { join } from "node:path";
import { connectSocket, gatewaySockets, socketPath } from "@remit/sandbox";

/** A gateway that was killed leaves its socket behind. */
async function clearStaleSockets(socketDir: string): Promise<void> {
  for (const name of gatewaySockets(socketDir)) {
    const answer = await connectSocket(socketDir, name);
    if (answer === "ECONNREFUSED") await rm(join(socketDir, name), { force: true });
    else if (typeof answer !== "string") answer.destroy();
  }
}

/** Listens beside any other gateway of this data folder. Call what it gives once the server has closed. */
export async function listenOnSocket(server: Server, socketDir: string): Promise<() => Promise<void>> {
  await mkdir(socketDir, { recursive: true, mode: 0o700 });
  await clearStaleSockets(socketDir);
  const name = randomBytes(4).toString("hex");
  const [draft, path] = [socketPath(socketDir, `${name}.new`), join(socketDir, `${name}.sock`)];
  await once(server.listen(draft.path), "listening");
  // A sandbox's user may not be ours. The data folder keeps everyone else out.
  await chmod(draft.path, 0o666);
  // Only now, or another gateway that is starting could take it for a stale one.
  await rename(join(socketDir, `${name}.new`), path);
  return async () => {
    draft.release();
    await rm(path, { force: true });
  };
}

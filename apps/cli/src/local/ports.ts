import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** Any free port, or `wanted` if it is free. Another process may take the port before the caller does. */
export async function freePort(wanted = 0): Promise<number> {
  const server = createServer().listen(wanted, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

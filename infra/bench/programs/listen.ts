import { Server } from "node:net";

const PORT = Number(process.argv[2]?.replace("--port=", ""));

process.on("disconnect", () => process.exit());
process.on("SIGINT", () => process.exit());

// oxlint-disable-next-line typescript/unbound-method
const { listen } = Server.prototype;

/** Whatever server this program makes listens on loopback alone, since Portkey has no option for that. */
Server.prototype.listen = function (this: Server): Server {
  return listen.call(this, { host: "127.0.0.1", port: PORT, backlog: 4096 }, () => process.send?.("ready"));
};

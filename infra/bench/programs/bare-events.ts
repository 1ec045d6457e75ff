import { createServer, type ServerResponse } from "node:http";
import { Redis } from "ioredis";
import "./listen.ts";

// Arguments: --port=PORT REDIS_URL. Writes each message on the channel `bare` to every viewer, and checks nothing.

const viewers = new Set<ServerResponse>();
const redis = new Redis(String(process.argv[3]));
await redis.subscribe("bare");
redis.on("message", (_channel, message) => {
  for (const viewer of viewers) viewer.write(message);
});

createServer((_request, response) => {
  viewers.add(response.writeHead(200, { "content-type": "text/event-stream" }));
  response.on("close", () => viewers.delete(response)).write("retry: 1000\n\n");
}).listen();

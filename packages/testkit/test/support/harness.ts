import { request as forward } from "node:http";
import { createFixture } from "../../../sandbox/test/support/fixture.ts";
import type { Handler } from "../../../sandbox/test/support/gateway.ts";

export { createFixture };

/** Stands in for the gateway: passes each request on with the model's key, and gates nothing. */
export function passTo(url: string, key: string): Handler {
  return ({ path, headers, body }, response) => {
    const sent = { "x-api-key": key, "anthropic-version": headers["anthropic-version"] };
    forward(url + path, { method: "POST", headers: sent }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers));
    }).end(JSON.stringify(body));
  };
}

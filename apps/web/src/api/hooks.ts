import { MAX_PAYLOAD_BYTES, type Platform, receiveGitHubEvent, receiveHook } from "@remit/services";
import type { Api } from "./app.ts";
import { readBytes } from "./input.ts";

/** The routes that other systems call. A signature stands in place of a session or a token. */
export function addHookRoutes(api: Api, platform: Platform): void {
  api.post("/api/hooks/:org/triggers/:name", async ({ req }) => {
    const delivery = { headers: req.raw.headers, body: await readBytes(req.raw, MAX_PAYLOAD_BYTES) };
    return Response.json(await receiveHook(platform, req.param("org"), req.param("name"), delivery));
  });

  api.post("/api/hooks/:org/github/:name", async ({ req }) => {
    const delivery = { headers: req.raw.headers, body: await readBytes(req.raw, MAX_PAYLOAD_BYTES) };
    const intake = await receiveGitHubEvent(platform, req.param("org"), req.param("name"), delivery);
    return Response.json(intake, { status: intake.outcome === "accepted" ? 202 : 200 });
  });
}

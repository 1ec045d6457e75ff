import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { Id, RemitError, type Route, type RouteName, routes } from "@remit/contracts";
import {
  authenticate,
  execute,
  type PeoplePlatform,
  readinessOf,
  recordForgery,
  trustedOrigins,
  whoAmI,
} from "@remit/services";
import { Hono } from "hono";
import { routePath } from "hono/route";
import { addHookRoutes } from "./hooks.ts";
import { MAX_AUTH_BYTES, readInput, readObject, readReason } from "./input.ts";
import { openApiDocument } from "./openapi.ts";
import { problemResponse } from "./problem.ts";
import { publicError } from "./public-error.ts";
import { addScimRoutes } from "./scim/routes.ts";

export type Api = Hono<{ Variables: { requestId: string; runId: string | undefined } }>;

const HEADERS = {
  // no-transform keeps compression, which buffers, off the event streams.
  "cache-control": "no-store, no-transform",
  "x-content-type-options": "nosniff",
  // A diff or a log is an agent's text, and must do nothing if it is opened in a browser.
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  "referrer-policy": "no-referrer",
};

/** A report brings its own styles, and can still run and load nothing. */
const STYLED_PAGE = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox allow-modals";

/** Ends a stream when the server does, which would otherwise wait for it. */
function until(closing: AbortSignal, body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  const listener = addAbortListener(closing, () => void reader.cancel());
  // With no buffer of its own, since it is on every event's way to every viewer.
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await reader.read();
        if (!done) return controller.enqueue(value);
        listener[Symbol.dispose]();
        controller.close();
      },
      cancel() {
        listener[Symbol.dispose]();
        return reader.cancel();
      },
    },
    { highWaterMark: 0 },
  );
}

function reply(route: Route, result: unknown, fromPath: Record<string, string>, closing: AbortSignal): Response {
  if (!route.gives) return Response.json(result, { status: route.creates ? 201 : 200 });
  const body = result as ReadableStream<Uint8Array>;
  const name = route.savedAs?.replace(/\{(\w+)\}/g, (_match, key: string) => fromPath[key] ?? "");
  const headers = {
    "content-type": `${route.gives}; charset=utf-8`,
    "x-accel-buffering": "no",
    ...(name && { "content-disposition": `attachment; filename="${name.replace(/[^\w.-]/g, "_")}"` }),
    ...(route.gives === "text/html" && { "content-security-policy": STYLED_PAGE }),
  };
  return new Response(route.gives === "text/event-stream" ? until(closing, body) : body, { headers });
}

export function createApi(platform: PeoplePlatform, closing: AbortSignal = new AbortController().signal): Api {
  const { identity, log, settings, telemetry } = platform;
  const origins = trustedOrigins(settings);
  const api: Api = new Hono();
  let openApi: object | undefined;

  api.use(async (context, next) => {
    const began = performance.now();
    context.set("requestId", randomUUID());
    const { method, headers } = context.req.raw;
    // A cookie is sent whoever asks, and a page on another port of this host counts as the same site.
    // The routes for signing in read a cookie even beside a token.
    const byToken = headers.has("authorization") && !context.req.path.startsWith("/api/auth/");
    const ambient = method !== "GET" && method !== "HEAD" && headers.has("cookie") && !byToken;
    if (ambient && !origins.includes(headers.get("origin") ?? "")) {
      const refusal = new RemitError("forbidden", `Open Remit at ${settings.publicUrl}, or set REMIT_PUBLIC_URL.`);
      await recordForgery(platform, headers, refusal).catch((error: unknown) =>
        log.warn({ err: error, request_id: context.get("requestId") }, "a refusal was not recorded"),
      );
      context.res = problemResponse(refusal, context.get("requestId"));
    } else await next();
    for (const [name, value] of Object.entries(HEADERS)) {
      if (name !== "content-security-policy" || context.res.headers.get(name) !== STYLED_PAGE)
        context.header(name, value);
    }
    const requestId = context.get("requestId");
    context.header("x-request-id", requestId);
    // This middleware is itself the first match.
    const served = { method, route: routePath(context, 1) || "other", status: context.res.status };
    telemetry.served(began, { ...served, requestId });
    log.debug({ ...served, request_id: requestId, run_id: context.get("runId") }, "a request was answered");
  });

  api.onError((thrown, context) => {
    const error = publicError(thrown);
    const request = { request_id: context.get("requestId"), method: context.req.method, path: context.req.path };
    if (error.code === "internal" || error.code === "unavailable")
      log.error({ err: thrown, ...request, run_id: context.get("runId") }, "a request failed");
    return problemResponse(error, request.request_id);
  });

  api.notFound((context) => {
    const error = new RemitError("not_found", "There is no such route. /docs/api and /api/v1/openapi.json list them.");
    return problemResponse(error, context.get("requestId"));
  });

  api.all("/api/auth/*", ({ req: { raw } }) => identity.handle(raw, () => readObject(raw, MAX_AUTH_BYTES)));
  addScimRoutes(api, platform);
  addHookRoutes(api, platform);
  api.get("/api/v1/health", async () => Response.json({ status: "ok", needs_setup: await identity.needsSetup() }));
  api.get("/api/v1/ready", async () => {
    const status = await readinessOf(platform);
    return Response.json({ status }, { status: status === "ready" ? 200 : 503 });
  });
  api.get("/api/v1/openapi.json", () => Response.json((openApi ??= openApiDocument(settings.publicUrl))));
  api.get("/api/v1/me", async ({ req }) => Response.json(await whoAmI(platform, req.raw.headers)));

  for (const [name, route] of Object.entries(routes) as [RouteName, Route][]) {
    api.on(route.method, `/api/v1/orgs/:org${route.path.replace(/\{(\w+)\}/g, ":$1")}`, async (context) => {
      const { req } = context;
      const { org = "", ...fromPath } = req.param() as Record<string, string>;
      context.set("runId", Id.safeParse(fromPath.run_id).data);
      const caller = await authenticate(platform, org, req.raw.headers, name, route.method !== "GET");
      // The router answers HEAD by dropping a GET's body unread, which would leave its stream or file open.
      if (route.gives && req.raw.method === "HEAD") throw new RemitError("invalid_input", "Use GET for this route.");
      const input = (): Promise<object> => readInput(route, req.raw, fromPath);
      return reply(
        route,
        await execute(platform, caller, {
          name,
          input,
          idempotencyKey: req.header("idempotency-key"),
          reason: readReason(req.raw.headers),
        }),
        fromPath,
        closing,
      );
    });
  }
  return api;
}

import { Problem } from "../errors.ts";
import { type AuthInput, type AuthName, type AuthOutput, authRoutes } from "./auth.ts";
import type { Me } from "./organisation.ts";
import type { Route } from "./route.ts";
import { type RouteInput, type RouteName, type RouteOutput, routes } from "./routes.ts";

export class ApiError extends Error {
  override readonly name = "ApiError";
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.detail);
    this.problem = problem;
  }
}

export interface ClientOptions {
  /** The server's origin. Empty in the dashboard, which sends its cookie. */
  url: string;
  token?: string;
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>;
}

export interface CallOptions {
  signal?: AbortSignal;
  idempotencyKey?: string;
  /** Why, for the audit trail. */
  reason?: string | undefined;
}

export interface Client {
  call<Name extends RouteName>(name: Name, input: RouteInput<Name>, options?: CallOptions): Promise<RouteOutput<Name>>;
  /** The address of a GET route, for a link or an EventSource. */
  href<Name extends RouteName>(name: Name, input: RouteInput<Name>): string;
}

async function problemOf(response: Response): Promise<Problem> {
  const parsed = Problem.safeParse(await response.json().catch(() => null));
  if (parsed.success) return parsed.data;
  const detail = `The server answered ${response.status}, and not as Remit's API does.`;
  return { type: "about:blank", title: detail, status: response.status, code: "unavailable", detail, request_id: "" };
}

async function send(options: ClientOptions, url: string, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  if (options.token) headers.set("authorization", `Bearer ${options.token}`);
  const response = await (options.fetch ?? fetch)(url, { ...init, headers });
  if (!response.ok) throw new ApiError(await problemOf(response));
  return response;
}

export async function fetchMe(options: ClientOptions): Promise<Me> {
  return (await (await send(options, `${options.url}/api/v1/me`, {})).json()) as Me;
}

function address(
  base: string,
  route: Pick<Route, "method" | "path">,
  input: object,
): { url: string; rest: Record<string, unknown> } {
  const rest: Record<string, unknown> = { ...input };
  const url =
    base +
    route.path.replace(/\{(\w+)\}/g, (_match: string, key: string) => {
      const value = String(rest[key]);
      delete rest[key];
      return encodeURIComponent(value);
    });
  if (route.method !== "GET" && route.method !== "DELETE") return { url, rest };
  const given = Object.entries(rest).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return { url: query ? `${url}?${query}` : url, rest };
}

/** Calls a route for signing in, or of the person's own account. */
export async function callAuth<Name extends AuthName>(
  options: ClientOptions,
  name: Name,
  input: AuthInput<Name>,
): Promise<AuthOutput<Name>> {
  const { method } = authRoutes[name];
  const { url, rest } = address(`${options.url}/api/auth`, authRoutes[name], input);
  const body = method === "POST" && { headers: { "content-type": "application/json" }, body: JSON.stringify(rest) };
  return (await (await send(options, url, { method, ...body })).json()) as AuthOutput<Name>;
}

export function createClient(options: ClientOptions & { org: string }): Client {
  const base = `${options.url}/api/v1/orgs/${encodeURIComponent(options.org)}`;
  return {
    href: (name, input) => address(base, routes[name], input).url,
    async call(name, input, { signal, idempotencyKey, reason } = {}) {
      const route: Route = routes[name];
      const { url, rest } = address(base, route, input);
      const headers = new Headers(idempotencyKey ? { "idempotency-key": idempotencyKey } : {});
      if (reason) headers.set("remit-reason", encodeURIComponent(reason.toWellFormed()));
      const init: RequestInit & { duplex?: "half" } = { method: route.method, headers, signal };
      if (route.takes) {
        headers.set("content-type", route.takes);
        Object.assign(init, { body: rest.body, duplex: "half" });
      } else if (route.method !== "GET" && route.method !== "DELETE") {
        headers.set("content-type", "application/json");
        init.body = JSON.stringify(rest);
      }
      const response = await send(options, url, init);
      return (route.gives ? response.body : await response.json()) as never;
    },
  };
}

// What the package exports as `remit/client`. Its declarations are made from this file alone, so whatever it exports may
// name only types of its own and those that infra/packaging/api-types.ts writes.

import { setTimeout as sleep } from "node:timers/promises";
import * as contracts from "@remit/contracts";
import type { ErasedEvent, Problem, RouteInput, RouteName, RouteOutput, RunEvent } from "@remit/contracts";
import { followEvents } from "./client/follow.ts";

export interface ClientOptions {
  /** The install's address, such as `https://remit.example.com`. */
  url: string;
  /** The organisation's slug. */
  org: string;
  /** A personal or service token. */
  token: string;
  /** How often a read or a creating call is sent again after a network failure, a 429, 502, 503 or 504. 2 if left out. */
  retries?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** For a creating call. Without one the client makes its own, which protects only its own retries. */
  idempotencyKey?: string;
  /** Why, for the audit trail. */
  reason?: string;
}

/** The routes that give their items a page at a time. */
export type ListName = {
  [Name in RouteName]: RouteOutput<Name> extends { items: unknown[]; next_cursor: string | null } ? Name : never;
}[RouteName];

export type ListItem<Name extends ListName> = RouteOutput<Name> extends { items: (infer Item)[] } ? Item : never;

export interface Client {
  /** Calls a route by its name in the API reference. The input holds its path, query and body together. */
  call<Name extends RouteName>(name: Name, input: RouteInput<Name>, options?: CallOptions): Promise<RouteOutput<Name>>;
  /** Every item of a list. A page is read only when it is reached, and `limit` is its size. */
  list<Name extends ListName>(
    name: Name,
    input: RouteInput<Name>,
    options?: { signal?: AbortSignal },
  ): AsyncGenerator<ListItem<Name>>;
  /** Each event of a run whose `seq` is above `after`, once, until the run has finished. It reconnects by itself. */
  follow(runId: string, options?: { after?: number; signal?: AbortSignal }): AsyncGenerator<RunEvent | ErasedEvent>;
}

/** Remit's refusal or failure. A failure to reach it is thrown as `fetch` throws it. */
export class RemitError extends Error {
  override readonly name = "RemitError";
  /** Stable, unlike the message. */
  readonly code: Problem["code"];
  readonly status: number;
  /** By which the operator finds it in the log. */
  readonly requestId: string;
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.detail);
    this.code = problem.code;
    this.status = problem.status;
    this.requestId = problem.request_id;
    this.problem = problem;
  }
}

const PASSING = [429, 502, 503, 504];
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;

type Send = NonNullable<ClientOptions["fetch"]>;

/** Only a request that does no harm when it arrives twice is sent again, and only if its body can be. */
function retrying(send: Send, retries: number): Send {
  return async (url, init) => {
    const keyed = new Headers(init.headers).has("idempotency-key") && typeof init.body === "string";
    const most = init.method === "GET" || keyed ? retries : 0;
    for (let tried = 0; tried < most; tried++) {
      const response = await send(url, init).catch(() => init.signal?.throwIfAborted());
      const asked = Number(response?.headers.get("retry-after")) * 1000 || 0;
      if (response && (!PASSING.includes(response.status) || asked > LONGEST_PAUSE_MS)) return response;
      await response?.body?.cancel();
      const pause = Math.min(FIRST_PAUSE_MS * 2 ** tried * (1 + Math.random()), LONGEST_PAUSE_MS);
      await sleep(Math.max(asked, pause), undefined, { signal: init.signal ?? undefined });
    }
    return send(url, init);
  };
}

function rethrow(error: unknown): never {
  throw error instanceof contracts.ApiError ? new RemitError(error.problem) : error;
}

function routeNamed(name: RouteName): contracts.Route {
  if (!Object.hasOwn(contracts.routes, name))
    throw new TypeError(`There is no route called ${name}. /docs/api lists them.`);
  return contracts.routes[name];
}

export function createClient(options: ClientOptions): Client {
  const { url, org, token, retries = 2, fetch: send = fetch } = options;
  const missing = Object.entries({ url, org, token }).find(([, value]) => !value);
  if (missing) throw new TypeError(`createClient needs its ${missing[0]}.`);
  const client = contracts.createClient({ url: url.replace(/\/+$/, ""), org, token, fetch: retrying(send, retries) });

  const call: Client["call"] = async (name, input, given = {}) => {
    // Other routes ignore a key, so it would not make them safe to send again.
    const idempotencyKey = routeNamed(name).creates && (given.idempotencyKey ?? crypto.randomUUID());
    return client.call(name, input, { ...given, idempotencyKey }).catch(rethrow);
  };

  return {
    call,
    async *list(name, input, given) {
      const by = "cursor" in routeNamed(name).input.shape ? "cursor" : "after";
      for (let next = input; ;) {
        const page = (await call(name, next, given)) as contracts.Page<ListItem<typeof name>>;
        yield* page.items;
        if (page.next_cursor === null) return;
        next = { ...input, [by]: page.next_cursor };
      }
    },
    async *follow(runId, { after, signal } = {}) {
      try {
        yield* followEvents(client, runId, signal, after);
      } catch (error) {
        rethrow(error);
      }
    },
  };
}

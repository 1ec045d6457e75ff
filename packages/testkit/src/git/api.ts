import type { App, Grant } from "./accounts.ts";
import type { HostedRepository } from "./repository.ts";

export interface World {
  repositories: Map<string, HostedRepository>;
  grants: Grant[];
  apps: App[];
  /** Apps that were registered from a manifest, by the code that has yet to fetch their keys. */
  codes: Map<string, App>;
}

export interface Call {
  method: string;
  /** Below the API's root. */
  path: string;
  query: URLSearchParams;
  bearer: string;
  body: Record<string, unknown>;
}

export type Answer = [status: number, body?: unknown, headers?: Record<string, string>];

export const NOT_FOUND: Answer = [404, { message: "Not Found" }];
export const FORBIDDEN: Answer = [403, { message: "Resource not accessible by integration" }];

export function invalid(error: object): Answer {
  return [422, { message: "Validation Failed", errors: [error] }];
}

/** One page of a list, with the header that says whether there is another. */
export function paged<Item>(items: Item[], { path, query }: Call, wrap = (some: Item[]): unknown => some): Answer {
  const [size, page] = [Math.min(Number(query.get("per_page") ?? 30), 100), Number(query.get("page") ?? 1)];
  const link = `<https://api.example.com${path}?per_page=${size}&page=${page + 1}>; rel="next"`;
  return [200, wrap(items.slice((page - 1) * size, page * size)), items.length > page * size ? { link } : {}];
}

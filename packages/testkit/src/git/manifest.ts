import { randomBytes } from "node:crypto";
import { newApp, type Permissions } from "./accounts.ts";
import { type Answer, type Call, NOT_FOUND, type World } from "./api.ts";

interface Manifest {
  name?: string;
  url?: string;
  hook_attributes?: { url?: string };
  redirect_url?: string;
  default_events?: string[];
  default_permissions?: Permissions;
}

export const REGISTRATION = /^(?:\/organizations\/([^/]+))?\/settings\/apps\/new$/;

const NEEDED_TO_HEAR: Record<string, string> = {
  issue_comment: "issues",
  pull_request: "pull_requests",
  pull_request_review: "pull_requests",
  pull_request_review_comment: "pull_requests",
};

/** What follows when a person accepts the form that their browser posted. Gives where they are sent, if it is valid. */
export function registerApp(world: World, url: URL, form: URLSearchParams): string | null {
  const manifest = JSON.parse(form.get("manifest") ?? "{}") as Manifest;
  const { name = "", hook_attributes, redirect_url, default_events = [], default_permissions = {} } = manifest;
  const unheard = default_events.some((event) => !default_permissions[NEEDED_TO_HEAR[event] ?? ""]);
  if (!manifest.url || !hook_attributes?.url || !redirect_url || name.length > 34 || unheard) return null;
  const app = newApp(world.apps.length, [], default_permissions);
  app.slug = name.toLowerCase().replace(/\W+/g, "-");
  app.owner = REGISTRATION.exec(url.pathname)?.[1] ?? "example";
  app.events = default_events;
  app.webhook.url = hook_attributes.url;
  const code = randomBytes(20).toString("hex");
  world.apps.push(app);
  world.codes.set(code, app);
  return `${redirect_url}?code=${code}&state=${url.searchParams.get("state")}`;
}

export function convertManifest({ codes }: World, { path, bearer }: Call): Answer {
  if (bearer) return [401, { message: "Bad credentials" }];
  const code = /^\/app-manifests\/(\w+)\/conversions$/.exec(path)?.[1] ?? "";
  const app = codes.get(code);
  if (!app) return NOT_FOUND;
  codes.delete(code);
  const { id, slug, owner, privateKey, webhook } = app;
  return [201, { id, slug, owner: { login: owner }, pem: privateKey, webhook_secret: webhook.secret }];
}

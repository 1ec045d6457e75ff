import type { BoundConnection, RunSpec } from "@remit/contracts";
import { type Credential, ownHeaders, secretsOf } from "../connections/credential.ts";

/** How a registry is told who is asking, and the values that must not come back from it. */
export interface RegistryAccess {
  headers: Record<string, string>;
  secrets: string[];
}

type Registry = Pick<BoundConnection, "base_url" | "settings">;

export function registriesOf({ connections = [] }: RunSpec): BoundConnection[] {
  return connections.filter(({ type }) => type === "registry");
}

/** With a final slash, so that /npm does not cover /npm-admin. */
export function rootOf({ base_url }: Pick<Registry, "base_url">): URL {
  return new URL(base_url.replace(/\/*$/, "/"));
}

/** What a package manager is given. A PyPI connection's address is the folder that holds its index and its files. */
export function indexOf(registry: Registry): URL {
  const root = rootOf(registry);
  return registry.settings.ecosystem === "npm" || /\/\+?simple\/$/.test(root.pathname)
    ? root
    : new URL("simple/", root);
}

function isUnder(url: URL, root: URL): boolean {
  return url.origin === root.origin && url.pathname.startsWith(root.pathname);
}

/** Two connections can have one address, for other scopes or the other ecosystem, and each its own credential. */
function fitness(registry: BoundConnection, url: URL): number {
  const { ecosystem, scopes } = registry.settings;
  if (ecosystem === "pypi")
    return isUnder(url, indexOf(registry)) || /\.(whl|zip|tar\.gz|metadata)$/.test(url.pathname) ? 2 : 0;
  const segments = (decoded(url.pathname) ?? "").split("/");
  return scopes ? (scopes.some((scope) => segments.includes(scope)) ? 3 : 0) : 1;
}

/** The registry whose address holds this one, and of two the nearer. */
export function registryAt(spec: RunSpec, url: URL): BoundConnection | undefined {
  return registriesOf(spec)
    .filter((registry) => isUnder(url, rootOf(registry)))
    .toSorted((a, b) => rootOf(b).href.length - rootOf(a).href.length || fitness(b, url) - fitness(a, url))[0];
}

const MAX_DECODINGS = 4;

/** As a server that decodes more than once could read it. Null if it is still encoded after that. */
function decoded(path: string): string | null {
  const once = (text: string): string =>
    text.replace(/%([\da-f]{2})/gi, (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  let text = path;
  for (let round = 0; round < MAX_DECODINGS; round++) text = once(text);
  return once(text) === text ? text : null;
}

/** Why a registry's credential may not go with this request, or null. */
export function whyNotRead(registry: BoundConnection, method: string, url: URL): string | null {
  const lead = `The connection ${registry.name}`;
  if (method !== "GET" && method !== "HEAD") return `${lead} is read-only, so ${method} is refused.`;
  const path = decoded(url.pathname.slice(rootOf(registry).pathname.length));
  if (path === null || /(^|\/)\.\.|[\\\p{Cc}]/u.test(path.replace(/[\x80-\x9f]/g, ""))) {
    return `${lead} covers only what is under its own address, and this path could lead out of it.`;
  }
  const isAccount = /(^|\/)-\/+(user|npm\/+v1\/+(tokens|user))([/;]|$)/i.test(path);
  return isAccount ? `${lead} gives packages, and not its account or its tokens.` : null;
}

/** npm takes a token as a bearer's. PyPI takes one as the password of a user named `__token__`. */
export function accessTo({ settings }: Pick<Registry, "settings">, credential: Credential): RegistryAccess {
  const { secret } = credential;
  const username = settings.username ?? (settings.ecosystem === "pypi" ? "__token__" : undefined);
  const basic = secret && username ? Buffer.from(`${username}:${secret}`).toString("base64") : undefined;

  return {
    headers: {
      ...(secret && { authorization: basic ? `Basic ${basic}` : `Bearer ${secret}` }),
      ...ownHeaders(credential),
    },
    secrets: [...secretsOf(credential), ...(basic ? [basic] : [])],
  };
}

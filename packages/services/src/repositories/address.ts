import type { BoundConnection } from "@remit/contracts";

/** The part of a connection that decides which repositories it is for. */
export type GitPlace = Pick<BoundConnection, "type" | "base_url" | "settings">;

export const GIT_TYPES = ["git", "github"] as const;

/** The address under which a connection's credential may be sent to git. */
export function gitPrefixOf({ type, base_url, settings }: GitPlace): string {
  if (type === "git") return base_url;
  if (settings.git_url) return settings.git_url;
  const { protocol, host, pathname } = new URL(base_url);
  // GitHub's own hosts have their API at `api.`, and a company's server at `/api/v3`.
  return `${protocol}//${pathname === "/" ? host.replace(/^api\./, "") : host}`;
}

/** Null if a server could read the path as leading somewhere else, as with `..%2F` or `..;/`. */
function segmentsOf({ pathname }: URL): string[] | null {
  try {
    const segments = pathname.replace(/\/$/, "").split("/").slice(1).map(decodeURIComponent);
    return segments.some((segment) => /^[. ]*$|[/\\;%?#\p{C}]/u.test(segment)) ? null : segments;
  } catch {
    return null;
  }
}

const withoutSuffix = (name: string): string => name.replace(/\.git$/, "");

/** A repository's owner and name at GitHub, or null if the address is not of that shape. */
export function githubName(url: string): { owner: string; repo: string } | null {
  const [owner = "", last = "", more] = segmentsOf(new URL(url)) ?? [];
  const repo = withoutSuffix(last);
  return more === undefined && [owner, repo].every((name) => /^(?!\.+$)[\w.-]+$/.test(name)) ? { owner, repo } : null;
}

/** Whether a connection's credential may be sent to this address: on its origin, and under its path by whole segments. */
export function covers(place: GitPlace, address: string): boolean {
  if (place.type !== "git" && place.type !== "github") return false;
  const [prefix, url] = [new URL(gitPrefixOf(place)), URL.parse(address)];
  if (url?.origin !== prefix.origin || url.username || url.password || /[?#]/.test(url.href)) return false;
  if (place.type === "github" && !githubName(address)) return false;
  const spelled = (of: URL): string[] | undefined =>
    segmentsOf(of)?.map((name, at, { length }) => {
      const bare = at === length - 1 ? withoutSuffix(name) : name;
      return place.type === "github" ? bare.toLowerCase() : bare;
    });
  const [wanted, given] = [spelled(prefix), spelled(url)];
  return !!wanted && !!given && wanted.every((name, at) => name === given[at]);
}

/** Of those that cover the address, the one with the longest prefix. The first wins a tie. */
export function closestTo<Item>(
  address: string,
  items: readonly Item[],
  placeOf: (item: Item) => GitPlace,
): Item | undefined {
  const depth = (item: Item): number => segmentsOf(new URL(gitPrefixOf(placeOf(item))))?.length ?? 0;
  return items.filter((item) => covers(placeOf(item), address)).toSorted((a, b) => depth(b) - depth(a))[0];
}

import { EgressError } from "@remit/egress";
import { type GitKey, HostError, NotInstalled, withLogin } from "@remit/services/publishing";
import { SourceError, unavailable } from "./error.ts";
import { type FetchedSource, fetchSource, type SourceRequest } from "./fetch.ts";

/** An App covers all of GitHub by its address, and what it is not installed on may still be public. */
function asPublic(request: SourceRequest, absent: NotInstalled): Promise<FetchedSource> {
  return fetchSource(request).catch((error: unknown) => {
    const refused = error instanceof SourceError && error.code === "repository_unavailable" && !error.transient;
    throw refused ? unavailable(absent.message) : error;
  });
}

/** Fetches an address with a connection's credential, or with none if there is no key. */
export async function fetchWithKey(
  url: string,
  key: GitKey | null,
  { signal, ...rest }: Omit<SourceRequest, "origin" | "login"> & { signal: AbortSignal },
): Promise<FetchedSource> {
  const request = { ...rest, signal, origin: { kind: "url", url } } as const;
  if (!key) return fetchSource(request);
  try {
    return await withLogin(request, key, url, "fetch", (login) =>
      fetchSource({ ...request, login: { ...login, connectionId: key.id } }),
    );
  } catch (error) {
    if (error instanceof NotInstalled) return asPublic(request, error);
    if (error instanceof HostError) throw unavailable(error.message, error.transient);
    throw error instanceof EgressError ? unavailable(error.message, error.transient) : error;
  }
}

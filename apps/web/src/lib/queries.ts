import {
  ApiError,
  type Client,
  createClient,
  type Page,
  type RouteInput,
  type RouteName,
  type RouteOutput,
  routes,
} from "@remit/contracts";
import {
  useInfiniteQuery,
  type UseInfiniteQueryResult,
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryOptions,
  type UseQueryResult,
} from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { use, useEffect, useMemo, useRef } from "react";
import { useHoldForm } from "./form-loading.ts";
import { withProof } from "./proof.ts";
import { lackOf, ViewerContext } from "./viewer.ts";

type ItemOf<Name extends RouteName> = RouteOutput<Name> extends Page<infer Item> ? Item : never;
export type Timing<Data> = Pick<
  UseQueryOptions<Data>,
  "enabled" | "gcTime" | "placeholderData" | "refetchInterval" | "refetchIntervalInBackground" | "retry" | "staleTime"
>;

export const REFRESH_MS = 2000;
/** For lists that people do not watch. */
export const SLOW_REFRESH_MS = 15_000;

export function useOrg(): string {
  return useParams<{ org: string }>().org;
}

export function useClient(): Client {
  const org = useOrg();
  return useMemo(() => {
    const client = createClient({ url: "", org });
    return { ...client, call: (name, input, options) => withProof(() => client.call(name, input, options)) };
  }, [org]);
}

/** A read that the viewer's roles do not allow is not sent. The trail records each refusal, and pages poll. */
function useReader(): Client["call"] {
  const [client, viewer] = [useClient(), use(ViewerContext)];
  return async (name, input) => {
    const detail = viewer && lackOf(viewer, routes[name].permission);
    if (!detail) return client.call(name, input);
    throw new ApiError({ type: "about:blank", title: detail, status: 403, code: "forbidden", detail, request_id: "" });
  };
}

export function useRead<Name extends RouteName>(
  name: Name,
  input: RouteInput<Name>,
  timing: Timing<RouteOutput<Name>> = {},
): UseQueryResult<RouteOutput<Name>> {
  const read = useReader();
  const query = useQuery({ queryKey: [useOrg(), name, input], queryFn: () => read(name, input), ...timing });
  useHoldForm(query.isLoading && name.startsWith("list"));
  return query;
}

function readPage<Name extends RouteName>(
  read: Client["call"],
  name: Name,
  input: object,
): Promise<Page<ItemOf<Name>>> {
  return read(name, input as RouteInput<Name>) as Promise<Page<ItemOf<Name>>>;
}

/** A whole list, for a picker or a short page. */
export function useAll<Name extends RouteName>(name: Name, input: RouteInput<Name>): UseQueryResult<ItemOf<Name>[]> {
  const read = useReader();
  const query = useQuery({
    queryKey: [useOrg(), name, input, "all"],
    async queryFn() {
      const items: ItemOf<Name>[] = [];
      let cursor: string | undefined;
      do {
        const page = await readPage(read, name, { ...input, cursor, limit: 200 });
        items.push(...page.items);
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      return items;
    },
  });
  useHoldForm(query.isLoading);
  return query;
}

/** A list that grows as it is scrolled, and keeps itself fresh. */
export function usePaged<Name extends RouteName>(
  name: Name,
  input: RouteInput<Name>,
  refreshMs = REFRESH_MS,
): UseInfiniteQueryResult<ItemOf<Name>[]> {
  const read = useReader();
  return useInfiniteQuery({
    queryKey: [useOrg(), name, input, "paged"],
    queryFn: ({ pageParam }) => readPage(read, name, { ...input, cursor: pageParam }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    // A refresh reads every loaded page again. With none, it would keep replacing the error by the loading state.
    refetchInterval: ({ state }) => state.data !== undefined && refreshMs * state.data.pages.length,
  });
}

/** A change. Whether it works or not, the page is read again, since a refusal often means that it was out of date. */
export function useChange<Input = void, Output = unknown>(
  change: (input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  const queries = useQueryClient();
  async function readAgain(): Promise<void> {
    // Invalidating alone would wait for a first read that is under way, and keep its answer from before the change.
    await queries.cancelQueries({ type: "active", predicate: ({ state }) => state.data === undefined });
    await queries.invalidateQueries();
  }
  return useMutation({ mutationFn: change, onSettled: readAgain, gcTime: 0 });
}

/** Acts on the query that another site sent a person back with. Only once, since a code is good once. */
export function useOnReturn(act: (query: Record<string, string | undefined>) => Promise<void>): Error | null {
  const { mutate, error } = useChange(() => act(Object.fromEntries(new URLSearchParams(location.search))));
  const sent = useRef(false);
  useEffect(() => {
    if (!sent.current) mutate();
    sent.current = true;
  }, [mutate]);
  return error;
}

/** Calls a creating route. Sending the same input after a failure repeats its key, so a lost reply makes no twin. */
export function useCreate(): Client["call"] {
  const client = useClient();
  const last = useRef<{ request: string; key: string }>(null);
  return async (name, input) => {
    const request = JSON.stringify([name, input]);
    // randomUUID is missing on a page that is served over plain HTTP.
    if (last.current?.request !== request)
      last.current = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    const created = await client.call(name, input, { idempotencyKey: last.current.key });
    last.current = null;
    return created;
  };
}

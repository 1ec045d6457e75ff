import type { Client, Page, RouteInput, RouteName, RouteOutput } from "@remit/contracts";

export const PAGE_SIZE = 200;

export async function collect<Item>(read: (cursor?: string) => Promise<Page<Item>>, limit = Infinity): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor !== undefined && items.length < limit);
  return items.slice(0, limit);
}

type ItemOf<Name extends RouteName> = RouteOutput<Name> extends Page<infer Item> ? Item : never;

/** The first `limit` items of a route that pages by `cursor`, or all of them. */
export function listAll<Name extends RouteName>(
  client: Client,
  name: Name,
  query: RouteInput<Name>,
  limit = Infinity,
): Promise<ItemOf<Name>[]> {
  const paged = { ...query, limit: Math.min(limit, PAGE_SIZE) };
  return collect((cursor) => client.call(name, { ...paged, cursor }) as Promise<Page<ItemOf<Name>>>, limit);
}

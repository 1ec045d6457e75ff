import type { Page } from "@remit/contracts";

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

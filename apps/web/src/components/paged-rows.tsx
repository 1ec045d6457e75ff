import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Loaded } from "./states.tsx";

interface PagedRowsProps<Item> {
  query: UseInfiniteQueryResult<Item[]>;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

/** A card of rows that grows when asked. Its rows can hold dialogs, which a virtual list would close as it scrolls. */
export function PagedRows<Item>({ query, empty, children }: PagedRowsProps<Item>): ReactNode {
  return (
    <>
      <div className="card">
        <Loaded query={query}>
          {(items) =>
            items.length === 0 ? empty : <ul className="divide-y">{items.map((item) => children(item))}</ul>
          }
        </Loaded>
      </div>
      {query.hasNextPage && (
        <Button className="self-center" inactive={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </>
  );
}

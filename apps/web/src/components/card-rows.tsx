import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { type Loadable, Loaded } from "./states.tsx";

interface CardRowsProps<Item, Query> {
  query: Query;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

/** Its rows can hold dialogs, which a virtual list would close as it scrolls. */
export function CardRows<Item>({ query, empty, children }: CardRowsProps<Item, Loadable<Item[]>>): ReactNode {
  return (
    <div className="card">
      <Loaded query={query}>
        {(items) => (items.length === 0 ? empty : <ul className="divide-y">{items.map((item) => children(item))}</ul>)}
      </Loaded>
    </div>
  );
}

/** The same, for a list that grows when asked. */
export function PagedRows<Item>(props: CardRowsProps<Item, UseInfiniteQueryResult<Item[]>>): ReactNode {
  const { query } = props;
  return (
    <>
      <CardRows {...props} />
      {query.hasNextPage && (
        <Button className="self-center" inactive={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          Show more
        </Button>
      )}
    </>
  );
}

import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";

interface VirtualListProps<Item> {
  label: string;
  items: readonly Item[];
  /** An item keeps its element, and so the focus, while the list changes around it. A long list passes a constant. */
  keyOf?: (item: Item) => string | number;
  rowHeight: number;
  /** The index to bring into view. */
  reveal?: number;
  /** Stays at the end as items come, until the reader scrolls away from it. */
  follow?: boolean;
  paging?: { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage(): unknown };
  children: (item: Item, index: number) => ReactNode;
}

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

/** How far a key moves in a list, if at all. */
export function stepOf(event: Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey">): number | undefined {
  return event.ctrlKey || event.metaKey || event.altKey ? undefined : STEPS[event.key];
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = stepOf(event);
  if (!step) return;
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("a, button, summary")];
  const next = rows[rows.indexOf(event.target as HTMLElement) + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const { label, items, keyOf, rowHeight, reveal = -1, follow, paging, children } = props;
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null);
  const atEnd = useRef(true);
  const lowest = useRef(0);
  const touched = useRef(false);
  const touch = (): void => void (touched.current = true);
  // A new function has every row placed again.
  const getItemKey = useMemo(() => keyOf && ((index: number) => keyOf(items[index] as Item)), [items, keyOf]);
  // oxlint-disable-next-line react/incompatible-library -- the React Compiler, which it warns of, is not in use
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller,
    estimateSize: () => rowHeight,
    getItemKey,
    overscan: 15,
  });
  const shown = list.getVirtualItems();
  const height = list.getTotalSize();
  const wantsMore =
    shown.at(-1)?.index === items.length - 1 && paging?.hasNextPage && !paging.isFetching && !paging.isError;

  useEffect(() => {
    if (wantsMore) paging.fetchNextPage();
  }, [wantsMore, paging]);
  useEffect(() => {
    if (follow && atEnd.current) scroller?.scrollTo({ top: height });
  }, [follow, height, scroller]);
  useEffect(() => {
    if (!scroller || reveal < 0) return;
    // An item that is far away goes in the middle, so that what came after it shows too.
    const isDrawn = list.getVirtualIndexes().includes(reveal);
    list.scrollToIndex(reveal, { align: isDrawn ? "auto" : "center" });
  }, [list, reveal, scroller]);

  return (
    <div
      ref={setScroller}
      role="region"
      aria-label={label}
      tabIndex={0}
      onKeyDown={moveFocus}
      // The list also moves up a little by itself, when rows turn out shorter than was guessed.
      onKeyDownCapture={touch}
      onWheel={touch}
      onTouchMove={touch}
      onPointerDown={touch}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        if (scrollHeight - scrollTop - clientHeight < rowHeight) {
          [atEnd.current, touched.current, lowest.current] = [true, false, scrollTop];
        } else if (lowest.current - scrollTop > (touched.current ? 0 : clientHeight)) atEnd.current = false;
        lowest.current = Math.max(lowest.current, scrollTop);
      }}
      className="min-h-0 flex-1 overflow-y-auto -outline-offset-2"
    >
      <ul className="relative" style={{ height }}>
        {shown.map(({ key, index, start }) => (
          <li
            key={key}
            ref={list.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            {children(items[index] as Item, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { SearchFilter } from "../../components/filters.tsx";
import { type Operation, searchOperations } from "../../lib/openapi.ts";
import { Method } from "./method.tsx";

const ENTRY =
  "flex items-center gap-2 rounded-md px-2 py-1.5 -outline-offset-2 hover:bg-paper aria-[current]:bg-accent-soft";

interface ContentsProps {
  groups: string[];
  operations: Operation[];
  current: Operation | undefined;
  onFollow: () => void;
}

export function Contents({ groups, operations, current, onFollow }: ContentsProps): ReactNode {
  const [search, setSearch] = useState<string | null>(null);
  const found = Map.groupBy(searchOperations(operations, search ?? ""), ({ group }) => group);
  return (
    <>
      <div className="flex p-3">
        <SearchFilter label="Search the routes" value={search} onChange={setSearch} />
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto px-3 pb-3">
        {!search && (
          <Link
            href="/docs/api"
            prefetch={false}
            onClick={onFollow}
            aria-current={current ? undefined : "page"}
            className={`${ENTRY} font-medium`}
          >
            Introduction
          </Link>
        )}
        {found.size === 0 && (
          <p role="status" className="px-2 text-muted">
            No route has all those words.
          </p>
        )}
        {groups
          .filter((group) => found.has(group))
          .map((group) => (
            <details key={group} open={search !== null || group === current?.group}>
              <summary className="cursor-pointer rounded-md px-2 py-1.5 font-medium -outline-offset-2 hover:bg-paper">
                {group}
              </summary>
              <ul className="mb-1">
                {found.get(group)?.map(({ id, method, summary }) => (
                  <li key={id}>
                    <Link
                      href={`/docs/api?operation=${id}`}
                      prefetch={false}
                      onClick={onFollow}
                      title={summary}
                      aria-current={id === current?.id ? "page" : undefined}
                      className={ENTRY}
                    >
                      <Method>{method}</Method> <span className="truncate">{id}</span>
                    </Link>
                  </li>
                ))}
              </ul>
            </details>
          ))}
      </div>
    </>
  );
}

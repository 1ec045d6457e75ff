import type { ReactNode } from "react";

export interface Selectable {
  selected: boolean;
  select: () => unknown;
}

/** A row of two lines, in a list that stands beside an inspector. */
export function SelectableRow({ selected, select, children }: Selectable & { children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      aria-current={selected || undefined}
      onClick={select}
      className="row block space-y-0.5 py-2 aria-[current]:bg-accent-soft"
    >
      {children}
    </button>
  );
}

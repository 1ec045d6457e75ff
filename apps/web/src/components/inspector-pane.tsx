import type { ReactNode } from "react";

interface Props {
  /** On a phone it takes the list's place, and is not there until something is selected. */
  open: boolean;
  /** Its width beside the list. */
  className: string;
  children: ReactNode;
}

/** Give it the selection as its key, so that each item starts at its top. */
export function InspectorPane({ open, className, children }: Props): ReactNode {
  return (
    <section
      aria-label="Inspector"
      tabIndex={0}
      className={`flex min-w-0 flex-col gap-4 overflow-y-auto p-4 -outline-offset-2 max-lg:flex-1 lg:border-l ${open ? "" : "max-lg:hidden"} ${className}`}
    >
      {children}
    </section>
  );
}

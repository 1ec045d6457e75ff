import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

interface TabsProps<Key extends string> {
  label: string;
  tabs: Record<Key, string>;
  current: Key;
  onChange: (key: Key) => unknown;
  aside?: ReactNode;
  children: ReactNode;
}

export function Tabs<Key extends string>({
  label,
  tabs,
  current,
  onChange,
  aside,
  children,
}: TabsProps<Key>): ReactNode {
  return (
    <Radix.Root
      value={current}
      onValueChange={(key) => onChange(key as Key)}
      className="card flex min-h-0 flex-1 flex-col overflow-hidden"
    >
      <div className="flex items-center justify-between border-b px-1.5 sm:px-2">
        <Radix.List aria-label={label} className="flex flex-wrap max-sm:flex-1">
          {Object.entries<string>(tabs).map(([key, name]) => (
            <Radix.Trigger
              key={key}
              value={key}
              className="-mb-px h-10 border-b-2 border-transparent px-0.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-accent aria-selected:text-ink max-sm:grow sm:px-2.5"
            >
              {name}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {aside}
      </div>
      <Radix.Content
        key={current}
        value={current}
        className="flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2"
      >
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}

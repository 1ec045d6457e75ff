import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useOrg } from "../../lib/queries.ts";

export const NAV_LINK =
  "flex h-9 items-center gap-1.5 rounded-md px-2.5 font-medium text-muted hover:text-ink aria-[current]:bg-sunken aria-[current]:text-ink sm:h-8";

export function NavLink({
  to,
  also = to,
  className = "",
  children,
}: {
  to: string;
  /** Another page that is reached from this one, and has no link of its own here. */
  also?: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const [org, path] = [useOrg(), usePathname()];
  return (
    <Link
      href={`/${org}/${to}`}
      // Each page is rendered for its own request, so fetching it ahead would save nothing.
      prefetch={false}
      aria-current={[to, also].some((one) => path.startsWith(`/${org}/${one}`)) ? "page" : undefined}
      className={`${NAV_LINK} ${className}`}
    >
      {children}
    </Link>
  );
}

import type { Permission } from "@remit/contracts";
import { can } from "@remit/core";
import type { ReactNode } from "react";
import { useViewer } from "../../lib/viewer.ts";
import { NavLink } from "./nav-link.tsx";

export type Sections = [to: string, name: string, needs: Permission][];

interface SectionFrameProps {
  label: string;
  /** The place that the sections are below. */
  base: string;
  sections: Sections;
  children: ReactNode;
}

/** A place with its own navigation, which shows the sections that the viewer can read. */
export function SectionFrame({ label, base, sections, children }: SectionFrameProps): ReactNode {
  const { grants } = useViewer().member;
  return (
    <div className="mx-auto flex h-full max-w-6xl max-md:flex-col">
      <nav
        aria-label={label}
        className="flex shrink-0 max-md:flex-wrap max-md:border-b max-md:px-2 max-md:py-1.5 max-md:text-xs md:w-44 md:flex-col md:gap-0.5 md:pt-6 md:pl-3.5"
      >
        {sections
          .filter(([, , needs]) => can(grants, needs))
          .map(([to, name]) => (
            <NavLink key={to} to={`${base}/${to}`} className="aria-[current]:bg-line!">
              {name}
            </NavLink>
          ))}
      </nav>
      <div className="min-h-0 min-w-0 flex-1">{children}</div>
    </div>
  );
}

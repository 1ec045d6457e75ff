import { can } from "@remit/core";
import { BookOpen, CircleUser, ScrollText, Settings, Siren } from "lucide-react";
import Link from "next/link";
import { type ReactNode, use } from "react";
import { Badge } from "../../components/badge.tsx";
import { Logo } from "../../components/page.tsx";
import { formatDay } from "../../lib/format.ts";
import { useViewer, WaitingContext } from "../../lib/viewer.ts";
import { StopBanner } from "../security/stop-banner.tsx";
import { CapBanner } from "../usage/cap-banner.tsx";
import { NAV_LINK, NavLink } from "./nav-link.tsx";
import { usePlaces } from "./places.ts";
import { OrganisationSwitcher } from "./switcher.tsx";

/** The names do not fit across a phone at full size, so there each stands small beneath its icon. */
const STACKED =
  "relative max-sm:h-11 max-sm:flex-auto max-sm:flex-col max-sm:justify-center max-sm:gap-0.5 max-sm:px-0 max-sm:text-[0.6875rem]/4";
const BANNER = "bg-wait-soft px-4 py-1 text-center text-xs text-wait";
const WHERE_IT_FITS = "max-sm:sr-only lg:max-xl:sr-only";

export function Header({ trouble }: { trouble: string | null }): ReactNode {
  const waiting = use(WaitingContext);
  const { member, organisation } = useViewer();
  const places = usePlaces();
  return (
    <header className="border-b bg-surface">
      <a href="#content" className="link sr-only focus:not-sr-only">
        Skip to the content
      </a>
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-2 px-4 sm:gap-x-4 sm:px-6 lg:grid-cols-[auto_1fr_auto]">
        <div className="flex h-12 items-center gap-1">
          <Link href={`/${organisation.slug}`} prefetch={false} className="shrink-0">
            <Logo />
          </Link>
          <span aria-hidden className="ml-1.5 h-4 rotate-12 border-l border-edge" />
          <OrganisationSwitcher />
        </div>
        <nav
          aria-label="Main"
          className="flex max-lg:order-last max-lg:col-span-2 max-lg:-mx-2 max-lg:pb-1.5 2xl:gap-1 lg:max-2xl:*:px-2"
        >
          {places.map(({ to, also, name, icon: Icon, wideOnly }) => (
            <NavLink key={to} to={to} also={also} className={wideOnly ? "max-md:hidden" : STACKED}>
              <Icon aria-hidden className="size-4 sm:hidden" />
              {name}{" "}
              {to === "approvals" && waiting && (
                <span className="top-0 left-1/2 flex max-sm:absolute max-sm:ml-2">
                  <Badge tone="wait">{waiting}</Badge>
                </span>
              )}
            </NavLink>
          ))}
        </nav>
        <nav aria-label="Administration" className="-mr-2.5 flex">
          <Link href="/docs/api" prefetch={false} title="API reference" className={`${NAV_LINK} max-sm:hidden`}>
            <BookOpen aria-hidden className="size-4 lg:max-2xl:hidden" />
            <span>
              API<span className="max-2xl:sr-only"> reference</span>
            </span>
          </Link>
          <NavLink to="security">
            <Siren aria-hidden className="size-4" />
            <span className={WHERE_IT_FITS}>Security</span>
          </NavLink>
          {can(member.grants, "ledger:read") && (
            <NavLink to="audit">
              <ScrollText aria-hidden className="size-4" />
              <span className={WHERE_IT_FITS}>Audit</span>
            </NavLink>
          )}
          <NavLink to="settings">
            <Settings aria-hidden className="size-4" />
            <span className={WHERE_IT_FITS}>Settings</span>
          </NavLink>
          <NavLink to="account">
            <CircleUser aria-hidden className="size-4" />
            <span className="sr-only">Account: </span>
            <span className={`max-w-24 truncate ${WHERE_IT_FITS}`}>{member.name}</span>
          </NavLink>
        </nav>
      </div>
      {organisation.closed_at ? (
        <p role="status" className={BANNER}>
          This organisation was closed on {formatDay(organisation.closed_at)}. You can read and export its records until
          the operator deletes it.
        </p>
      ) : (
        can(member.grants, "runs:read") && <CapBanner />
      )}
      {!organisation.closed_at && <StopBanner />}
      {trouble && (
        <p role="alert" className={BANNER}>
          {trouble}
        </p>
      )}
    </header>
  );
}

import { type ReactNode, use } from "react";
import { revealText } from "../lib/escapes.ts";
import { WaitingContext } from "../lib/viewer.ts";

export function Title({ children }: { children: string }): ReactNode {
  const waiting = use(WaitingContext);
  return <title>{`${waiting && `(${waiting}) `}${revealText(children)} · Remit`}</title>;
}

interface PageProps {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  narrow?: boolean;
  /** The page keeps to the window's height, and a list inside it scrolls. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, about, actions, narrow, fill, children }: PageProps): ReactNode {
  const size = `${narrow ? "max-w-3xl" : "max-w-6xl"} ${fill ? "h-full min-h-96" : ""}`;
  return (
    <div className={`mx-auto flex w-full flex-col gap-4 p-4 sm:p-6 ${size}`}>
      <Title>{title}</Title>
      {/* A phone has no room for the description beside the actions, so there it goes below them. */}
      <div className="flex items-start justify-between gap-x-4 gap-y-1.5 max-sm:flex-wrap max-sm:items-center">
        <div className="min-w-0 wrap-anywhere max-sm:contents">
          <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
          {about && <p className="text-muted max-sm:order-last max-sm:w-full sm:mt-0.5">{about}</p>}
        </div>
        {actions}
      </div>
      {children}
    </div>
  );
}

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <img src="/icon.svg" alt="" className="size-6" />
      Remit
    </span>
  );
}

/** A page outside any organisation. */
export function LonePage({
  title,
  below,
  children,
}: {
  title: string;
  below?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col justify-center gap-5 p-4">
      <Title>{title}</Title>
      <Logo />
      <div className="card space-y-4 p-6">
        <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
        {children}
      </div>
      {below && <div className="text-center text-xs text-muted">{below}</div>}
    </main>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="min-w-0 space-y-2">
      <div className="flex flex-wrap items-center justify-between gap-x-3">
        <h2 className="eyebrow">{title}</h2>
        {aside && <span className="text-xs text-muted">{aside}</span>}
      </div>
      {children}
    </section>
  );
}

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[6.5rem_minmax(0,1fr)] gap-x-3 gap-y-1.5">
      {Object.entries(facts).map(([name, value]) =>
        value ? (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}

import Link from "next/link";
import { type ComponentProps, type ReactNode, useId } from "react";

const BASE =
  "inline-flex min-h-10 items-center justify-center gap-1.5 rounded-md border px-3 font-medium whitespace-nowrap sm:min-h-8.5 aria-disabled:cursor-not-allowed aria-disabled:opacity-55 [&>svg]:size-4";

const LOOKS = {
  primary: "border-accent bg-accent text-surface hover:brightness-110",
  plain: "border-edge bg-surface hover:bg-sunken",
  danger: "border-edge bg-surface text-bad hover:bg-bad-soft",
};

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof LOOKS;
  /** Why the viewer may not press it. */
  refusal?: string | null;
  /** It ignores presses but keeps the focus, which `disabled` would drop. */
  inactive?: boolean;
}

export function Button({
  look = "plain",
  refusal,
  inactive,
  onClick,
  className = "",
  ...props
}: ButtonProps): ReactNode {
  const id = useId();
  const off = Boolean(refusal || inactive);
  const button = (
    <button
      type="button"
      aria-describedby={refusal ? id : undefined}
      {...props}
      aria-disabled={off}
      onClick={off ? (event) => event.preventDefault() : onClick}
      className={`${BASE} ${LOOKS[look]} ${className}`}
    />
  );
  if (!refusal) return button;
  return (
    <span className="group relative inline-flex">
      {button}
      <span
        id={id}
        role="tooltip"
        className="z-20 hidden rounded-md bg-ink px-2.5 py-1.5 text-xs text-paper group-focus-within:block group-hover:block max-sm:fixed max-sm:inset-x-4 max-sm:bottom-4 sm:absolute sm:top-full sm:right-0 sm:mt-1 sm:w-52"
      >
        {refusal}
      </span>
    </span>
  );
}

type LinkProps = Pick<ButtonProps, "look" | "refusal" | "children"> & { href: string };

/** A plain link, since the router would fetch the file ahead of any click. */
export function DownloadLink({
  href,
  name = "",
  refusal,
  children,
}: Omit<LinkProps, "look"> & { name?: string }): ReactNode {
  if (refusal) return <Button refusal={refusal}>{children}</Button>;
  return (
    <a href={href} download={name} className={`${BASE} ${LOOKS.plain}`}>
      {children}
    </a>
  );
}

/** For a page that the API serves, which the router does not know. */
export function NewTabLink({ href, refusal, children }: Omit<LinkProps, "look">): ReactNode {
  if (refusal) return <Button refusal={refusal}>{children}</Button>;
  return (
    <a href={href} target="_blank" className={`${BASE} ${LOOKS.plain}`}>
      {children}
    </a>
  );
}

export function ButtonLink({ href, ...props }: LinkProps): ReactNode {
  if (props.refusal) return <Button {...props} />;
  return (
    <Link href={href} className={`${BASE} ${LOOKS[props.look ?? "plain"]}`}>
      {props.children}
    </Link>
  );
}

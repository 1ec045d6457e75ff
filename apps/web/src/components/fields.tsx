import { type BudgetDocument, MAX_PASSWORD, MIN_PASSWORD, type Permission, type Team } from "@remit/contracts";
import { can } from "@remit/core";
import { type ComponentProps, type ReactNode, useId } from "react";
import { plural } from "../lib/format.ts";
import { useViewer } from "../lib/viewer.ts";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface Wiring {
  id: string;
  className: string;
  "aria-describedby": string | undefined;
}

function Field({ label, hint, children }: Labelled & { children: (wiring: Wiring) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, className: "control", "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs wrap-anywhere text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Input({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field {...{ label, hint }}>
      {(wiring) => <input autoComplete="off" autoCapitalize="none" {...wiring} {...props} />}
    </Field>
  );
}

export function TextArea({ label, hint, ...props }: Labelled & ComponentProps<"textarea">): ReactNode {
  return <Field {...{ label, hint }}>{(wiring) => <textarea rows={4} {...wiring} {...props} />}</Field>;
}

export function Select({ label, hint, ...props }: Labelled & ComponentProps<"select">): ReactNode {
  return <Field {...{ label, hint }}>{(wiring) => <select {...wiring} {...props} />}</Field>;
}

export function NameOptions({ of }: { of: { name: string }[] }): ReactNode {
  return of.map(({ name }) => <option key={name}>{name}</option>);
}

export function NameInput({ placeholder }: { placeholder: string }): ReactNode {
  const hint = "Letters, digits, dots, dashes and underscores.";
  return (
    <Input label="Name" name="name" required maxLength={63} pattern="[A-Za-z0-9][\w.\-]*" {...{ hint, placeholder }} />
  );
}

export function SlugInput({ hint, ...props }: Labelled & ComponentProps<"input"> & { hint: string }): ReactNode {
  const pattern = "[a-z0-9][a-z0-9\\-]{0,39}";
  return (
    <Input
      required
      maxLength={40}
      pattern={pattern}
      hint={`Lower-case letters, digits and dashes. ${hint}`}
      {...props}
    />
  );
}

export function ExpirySelect({ days, usual }: { days: number[]; usual: number }): ReactNode {
  return (
    <Select label="Expires after" name="days" defaultValue={usual}>
      {days.map((count) => (
        <option key={count} value={count}>
          {plural(count, "day")}
        </option>
      ))}
    </Select>
  );
}

export function ReasonInput({ hint = "Optional. It is kept in the audit trail." }: { hint?: string }): ReactNode {
  return <Input label="Reason" name="reason" maxLength={300} autoCapitalize="sentences" hint={hint} />;
}

export function NewPasswordInput({ label }: { label: string }): ReactNode {
  const limits = { minLength: MIN_PASSWORD, maxLength: MAX_PASSWORD, hint: `At least ${MIN_PASSWORD} characters.` };
  return <Input label={label} name="password" type="password" autoComplete="new-password" required {...limits} />;
}

export function More({ title, open, children }: { title: string; open?: boolean; children: ReactNode }): ReactNode {
  return (
    <details open={open}>
      <summary className="w-fit cursor-pointer py-1 font-medium text-accent">{title}</summary>
      <div className="mt-2 space-y-4">{children}</div>
    </details>
  );
}

export function BudgetFields({ budget }: { budget?: BudgetDocument }): ReactNode {
  return (
    <More title="Tighter budget" open={budget !== undefined}>
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
        <Input label="Cost in USD" name="cost_usd" type="number" min={0} step="any" defaultValue={budget?.cost_usd} />
        <Input label="Tokens" name="tokens" type="number" min={1} defaultValue={budget?.tokens} />
        <Input label="Tool calls" name="tool_calls" type="number" min={0} defaultValue={budget?.tool_calls} />
        <Input label="Working time" name="wall_clock" placeholder="e.g. 30m" defaultValue={budget?.wall_clock} />
      </div>
      <p className="text-xs text-muted">The tightest limit wins, so these cannot raise a policy's budget.</p>
    </More>
  );
}

export function useTeamsWith(permission: Permission): Team[] {
  const { teams, member } = useViewer();
  return teams.filter(({ id }) => can(member.grants, permission, id));
}

export function TeamSelect({ permission, ...props }: { permission: Permission } & ComponentProps<"select">): ReactNode {
  const teams = useTeamsWith(permission);
  if (useViewer().teams.length < 2) return null;
  return (
    <Select label="Team" name="team" {...props}>
      {teams.map(({ slug, name }) => (
        <option key={slug} value={slug}>
          {name}
        </option>
      ))}
    </Select>
  );
}

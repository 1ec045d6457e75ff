import type { Arrival } from "./filter.ts";

/** Its message says what is wrong with a template, or what a payload lacks for it. */
export class TemplateError extends Error {}

export interface Placeholder {
  /** As it was written, such as `payload.issue.title`. */
  name: string;
  optional: boolean;
}

export interface Values extends Arrival {
  /** When it arrived or, for a schedule, was due. */
  time: Date;
}

const MOST_PLACEHOLDERS = 50;
const PLACEHOLDER = /^(event|time|payload(?:\.[\w$@:-]+|\[\d+\])*)(\?)?$/;

/** Cuts a template into its text and its placeholders. A backslash before `{{` makes it text. */
export function parseTemplate(template: string): (string | Placeholder)[] {
  const parts = template.split(/(\\\{\{|\{\{[^{}\n]*\}\}|\{\{)/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("\\")) return "{{";
    const [, name, mark] = PLACEHOLDER.exec(part.slice(2, -2).trim()) ?? [];
    if (name) return { name, optional: mark !== undefined };
    const fix = "write {{ payload.some.member }}, {{ event }} or {{ time }}, or \\{{ for the braces themselves";
    throw new TemplateError(`has ${part.slice(0, 60)}, which is no placeholder; ${fix}`);
  });
  if (parts.filter((part) => typeof part !== "string").length <= MOST_PLACEHOLDERS) return parts;
  throw new TemplateError(`has more than ${MOST_PLACEHOLDERS} placeholders; use one for an object that holds several`);
}

/** Null for an optional one that is missing. */
export function valueOf({ name, optional }: Placeholder, { event, time, payload }: Values): unknown {
  if (name === "event") return event;
  if (name === "time") return time.toISOString();
  let value = payload;
  for (const step of name.match(/[^.[\]]+/g)?.slice(1) ?? []) {
    const has = typeof value === "object" && value !== null && Object.hasOwn(value, step);
    value = has ? Reflect.get(value as object, step) : undefined;
  }
  if (value !== undefined || optional) return value ?? null;
  throw new TemplateError(
    `The payload has no ${name.replace(/^payload\.?/, "")}. Send it, or write {{ ${name}? }} if it may be missing.`,
  );
}

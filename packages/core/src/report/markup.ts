import { reveal } from "./escapes.ts";

/** HTML that is safe as it stands. Only `markup` makes any, so no text can reach a report unescaped. */
export interface Markup {
  readonly source: string;
}

export type Content = Markup | string | number | null | undefined | false | readonly Content[];

function entities(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

const made = new WeakSet<object>();

function sourceOf(content: Content): string {
  if (content === null || content === undefined || content === false) return "";
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  // An evidence file could put an object where text belongs.
  if (typeof content === "object" && made.has(content)) return (content as Markup).source;
  return reveal(typeof content === "string" ? content : JSON.stringify(content))
    .map(({ text, escaped }) => (escaped ? `<span class="escape">${text}</span>` : entities(text)))
    .join("");
}

export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  const result = { source: parts.map((part, index) => part + sourceOf(values[index])).join("") };
  made.add(result);
  return result;
}

export function code(text: string): Markup {
  return markup`<code>${text}</code>`;
}

/** Somebody's own words, set apart so that they cannot pass for the report's. */
export function quote(text: string): Markup {
  return markup`<blockquote>${text}</blockquote>`;
}

/** A fact with no value is left out. */
export function facts(values: Record<string, Content>): Markup {
  const rows = Object.entries(values).filter(([, value]) => value);
  return markup`<dl>${rows.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function list(items: readonly Content[]): Markup {
  return markup`<ul>${items.filter(Boolean).map((item) => markup`<li>${item}</li>`)}</ul>`;
}

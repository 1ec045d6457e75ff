import type { BudgetDocument } from "@remit/contracts";

export interface FormValues {
  /** Exactly as it was typed. */
  raw(name: string): string;
  text(name: string): string;
  /** Undefined for a field that is blank or absent. */
  optional(name: string): string | undefined;
  number(name: string): number | undefined;
  /** Split at spaces and commas. */
  words(name: string): string[];
  checked(name: string): boolean;
  /** Of every field with this name. */
  all(name: string): string[];
}

export function formValues(data: FormData): FormValues {
  const raw = (name: string): string => {
    const value = data.get(name);
    return typeof value === "string" ? value : "";
  };
  const text = (name: string): string => raw(name).trim();
  return {
    raw,
    text,
    optional: (name) => text(name) || undefined,
    number: (name) => (text(name) ? Number(text(name)) : undefined),
    words: (name) =>
      text(name)
        .split(/[\s,]+/)
        .filter(Boolean),
    checked: (name) => data.has(name),
    all: (name) => data.getAll(name).filter((value) => typeof value === "string"),
  };
}

export function budgetOf(values: FormValues): BudgetDocument | undefined {
  const budget = {
    cost_usd: values.number("cost_usd"),
    tokens: values.number("tokens"),
    tool_calls: values.number("tool_calls"),
    wall_clock: values.optional("wall_clock"),
  };
  return Object.values(budget).some((limit) => limit !== undefined) ? budget : undefined;
}

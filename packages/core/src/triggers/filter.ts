import { compileIn, conditionLanguage } from "../policy/condition.ts";

export interface Arrival {
  event: string;
  payload: unknown;
}

const OF_TRIGGERS = conditionLanguage({ event: "string", payload: "dyn" });
const MAX_QUOTED = 200;

/** The library tells an object's type by its `constructor`, which a payload may have as a member. */
function asMaps(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(asMaps);
  return new Map(Object.entries(value).map(([name, member]) => [name, asMaps(member)]));
}

/** What it gives says why an arrival does not pass, or null if it does. Throws ConditionError. */
export function compileFilter(source: string): (arrival: Arrival) => string | null {
  const run = compileIn(OF_TRIGGERS(), source);
  return ({ event, payload }) => {
    try {
      const result = run({ event, payload: asMaps(payload) }, { steps: 0 });
      if (typeof result !== "boolean") return "The condition gave neither true nor false for it.";
      return result ? null : "The condition is false for it.";
    } catch (error) {
      const { summary, message } = error as Error & { summary?: string };
      const cause = (summary ?? message).slice(0, MAX_QUOTED).replace(/\.$/, "");
      return `The condition could not be evaluated for it: ${cause}. Test a member that may be missing with has().`;
    }
  };
}

import { text } from "@remit/contracts";
import { isRecord } from "@remit/core";
import { type Attribute, attributeNamed } from "./attributes.ts";
import { LIMITS, ScimError, type Values } from "./protocol.ts";

const Text = text(LIMITS.text);

/** Undefined for no value. Entra sends `"False"` for false. */
export function simpleValue({ name, type }: Attribute, value: unknown): string | boolean | undefined {
  if (value === null || value === undefined) return undefined;
  const spelled = typeof value === "object" ? undefined : Text.safeParse(`${value as string}`).data?.trim();
  if (type === "string" && spelled !== undefined) return spelled || undefined;
  if (type === "boolean" && spelled && /^(true|false)$/i.test(spelled)) return spelled.toLowerCase() === "true";
  const wanted = type === "boolean" ? "true or false" : `text of at most ${LIMITS.text} characters`;
  throw new ScimError("invalidValue", `${name} must be ${wanted}.`);
}

/** The known parts of a complex value. Entra sends a manager as a bare id, or as a list of one. */
export function partsOf({ name, subAttributes }: Attribute, given: unknown): [Attribute, unknown][] {
  const value: unknown = Array.isArray(given) && given.length === 1 ? given[0] : given;
  const parts = typeof value === "string" && attributeNamed(subAttributes, "value") ? { value } : value;
  if (!isRecord(parts)) throw new ScimError("invalidValue", `${name} must hold objects.`);
  return Object.entries(parts).flatMap(([key, part]) => {
    const attribute = attributeNamed(subAttributes, key);
    return attribute ? [[attribute, part]] : [];
  });
}

/** One value of a list. */
export function itemOf(list: Attribute, given: unknown): Values {
  return Object.fromEntries(partsOf(list, given).map(([part, value]) => [part.name, simpleValue(part, value)]));
}

export function itemsOf(list: Attribute, given: unknown): Values[] {
  return [given ?? []].flat().map((item) => itemOf(list, item));
}

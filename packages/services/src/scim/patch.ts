import { isRecord } from "@remit/core";
import { type Attribute, attributeNamed, type Schema, withinSchema } from "./attributes.ts";
import { parseFilter } from "./filter.ts";
import { LIMITS, sameName, ScimError, URN, type Values } from "./protocol.ts";
import { itemOf, itemsOf, partsOf, simpleValue } from "./values.ts";

interface Change {
  op: string;
  path: string;
  value: unknown;
}

const PATH = /^(?<names>[\w$.-]+)(?:\[(?<filter>.+)\](?:\.(?<sub>[\w$]+))?)?$/;

const fold = (value: unknown): unknown => (typeof value === "string" ? value.toLowerCase() : value);

function wholeList(list: Attribute, held: Values[], { op, value }: Change): Values[] {
  const given = itemsOf(list, value);
  if (op === "replace") return given;
  if (op === "add") {
    const added = new Map(given.map((item) => [fold(item.value), item.type]));
    return [
      ...held.filter((item) => !added.has(fold(item.value)) || added.get(fold(item.value)) !== item.type),
      ...given,
    ];
  }
  // Entra lists whom to remove in `value`. By the RFC alone, its request would empty the group.
  const removed = new Set(given.map((item) => fold(item.value)));
  return value === undefined || value === null ? [] : held.filter((item) => !removed.has(fold(item.value)));
}

function partOfList(list: Attribute, held: Values[], { op, value }: Change, filter?: string, sub?: string): Values[] {
  const terms = filter === undefined ? [] : parseFilter(filter);
  if (terms.some(({ path }) => !attributeNamed(list.subAttributes, path))) {
    throw new ScimError("invalidPath", `The filter on ${list.name} names a part that it does not have.`);
  }
  const sought = itemOf(list, Object.fromEntries(terms.map((term) => [term.path, term.value])));
  const wanted = Object.entries(sought).map(([name, part]) => [name, fold(part)] as const);
  const matches = (item: Values): boolean => wanted.every(([name, part]) => fold(item[name]) === part);
  if (op === "remove" && (!sub || sameName(sub, "value"))) return held.filter((item) => !matches(item));
  const changes = itemOf(list, sub ? { [sub]: op === "remove" ? null : value } : value);
  // Entra sets `emails[type eq "work"].value` whether or not there is such a value yet.
  if (op !== "remove" && !held.some(matches)) return [...held, { ...sought, ...changes }];
  return held.map((item) => (matches(item) ? { ...item, ...changes } : item));
}

function changed(
  attribute: Attribute,
  held: unknown,
  [next, ...rest]: string[],
  change: Change,
  filter?: string,
): unknown {
  const { name, type, most, subAttributes } = attribute;
  if (most !== undefined) {
    const before = (held ?? []) as Values[];
    const items =
      filter || next ? partOfList(attribute, before, change, filter, next) : wholeList(attribute, before, change);
    if (items.length > most) throw new ScimError("invalidValue", `${name} may have at most ${most} values.`);
    return items.length > 0 ? items : undefined;
  }
  if (next === undefined && (change.op === "remove" || change.value === null)) return undefined;
  if (type !== "complex") {
    if (next !== undefined || filter) throw new ScimError("invalidPath", `${name} has no parts.`);
    return simpleValue(attribute, change.value);
  }
  const named = next === undefined ? undefined : attributeNamed(subAttributes, next);
  const parts = next === undefined ? partsOf(attribute, change.value) : named ? [[named, change.value] as const] : [];
  const merged = { ...(held as Values | undefined) };
  for (const [part, value] of parts) merged[part.name] = changed(part, merged[part.name], rest, { ...change, value });
  return Object.values(merged).some((part) => part !== undefined) ? merged : undefined;
}

/** An attribute that Remit does not keep is passed over, so that it cannot hold up a deactivation beside it. */
function apply(schema: Schema, resource: Values, change: Change): void {
  let path = withinSchema(schema, change.path);
  const steps: string[] = [];
  if (sameName(path.slice(0, URN.enterprise.length), URN.enterprise)) {
    steps.push(URN.enterprise);
    path = path.slice(URN.enterprise.length + 1);
  } else if (/^urn:/i.test(path)) return;
  const { names, filter, sub } = PATH.exec(path)?.groups ?? {};
  if (path && !names)
    throw new ScimError("invalidPath", 'A path must be like name.givenName or emails[type eq "work"].value.');
  const [first = "", ...rest] = [...steps, ...(names?.split(".") ?? []), ...(sub ? [sub] : [])];
  const attribute = attributeNamed(schema.attributes, first);
  if (attribute) resource[attribute.name] = changed(attribute, resource[attribute.name], rest, change, filter);
}

function applyAll(schema: Schema, before: Values, changes: Change[]): Values {
  if (changes.length > LIMITS.changes) {
    throw new ScimError("invalidValue", `A request may make at most ${LIMITS.changes} changes.`);
  }
  const resource = { ...before };
  for (const change of changes) apply(schema, resource, change);
  const missing = schema.attributes.find(({ name, key }) => key && resource[name] === undefined);
  if (missing) throw new ScimError("invalidValue", `${missing.name} is required.`);
  return resource;
}

const spread = (op: string, values: Values): Change[] =>
  Object.entries(values).map(([path, value]) => ({ op, path, value }));
const member = (values: Values, name: string): unknown =>
  Object.entries(values).find(([key]) => sameName(key, name))?.[1];

function changesOf(operation: unknown): Change[] {
  const [verb, path, value] = ["op", "path", "value"].map((name) =>
    isRecord(operation) ? member(operation, name) : undefined,
  );
  const op = fold(verb);
  if (op !== "add" && op !== "replace" && op !== "remove") {
    throw new ScimError("invalidSyntax", "Each operation needs an op of add, replace or remove.");
  }
  if (op !== "remove" && value === undefined) throw new ScimError("invalidValue", `${op} needs a value.`);
  if (typeof path === "string" && path) return [{ op, path, value }];
  if (op === "remove") throw new ScimError("noTarget", "remove needs a path.");
  if (isRecord(value)) return spread(op, value);
  throw new ScimError("invalidValue", "Without a path, the value must be an object of attributes.");
}

/** The body of a POST or a PUT, with only the schema's attributes, as the schema spells them. */
export function readResource(schema: Schema, body: Values): Values {
  return applyAll(schema, {}, spread("replace", body));
}

export function patchResource(schema: Schema, before: Values, body: Values): Values {
  const operations = member(body, "Operations");
  if (!Array.isArray(operations)) throw new ScimError("invalidSyntax", "A PATCH needs a list of Operations.");
  return applyAll(schema, before, operations.flatMap(changesOf));
}

import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Pair } from "yaml";

export type Path = readonly PropertyKey[];

export function resolved(document: Document, node: unknown): Node | undefined {
  if (isAlias(node)) return node.resolve(document);
  return isNode(node) ? node : undefined;
}

/** A mapping's own member, or else one that it takes through a merge key. */
export function memberOf(document: Document, parent: unknown, name: string): Pair | undefined {
  const map = resolved(document, parent);
  if (!isMap(map)) return undefined;
  const named = (wanted: string): Pair[] => map.items.filter(({ key }) => isScalar(key) && key.source === wanted);
  const [own] = named(name);
  if (own) return own;
  for (const { value } of named("<<")) {
    const merged = resolved(document, value);
    for (const source of isSeq(merged) ? merged.items : [merged]) {
      const found = memberOf(document, source, name);
      if (found) return found;
    }
  }
  return undefined;
}

export function startOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

/** Where a path's value or key is written, or else the nearest thing above it that is. */
export function offsetOf(document: Document, root: unknown, path: Path, part: "key" | "value" = "value"): number {
  let node = root;
  let offset = startOf(root) ?? 0;
  for (const [index, step] of path.entries()) {
    const parent = resolved(document, node);
    const pair = memberOf(document, parent, String(step));
    node = isSeq(parent) ? parent.items[Number(step)] : pair?.value;
    const wantsKey = part === "key" && index === path.length - 1;
    offset = (wantsKey ? startOf(pair?.key) : undefined) ?? startOf(node) ?? startOf(pair?.key) ?? offset;
  }
  return offset;
}

/** The resources of one YAML document: itself, or the items of a list. */
export function resourcesOf(document: Document): unknown[] {
  return isSeq(document.contents) ? document.contents.items : [document.contents];
}

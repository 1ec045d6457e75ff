import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromMarkdown } from "mdast-util-from-markdown";
import { CHECKOUT } from "../../apps/cli/bootstrap/places.js";

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root["children"][number];

export interface Piece {
  text: string;
  /** As `FILE:LINE`. */
  place: string;
}

export interface Markdown {
  blocks: (Piece & { language: string })[];
  /** Code within a line. */
  spans: Piece[];
  /** Of links and images. */
  targets: Piece[];
  anchors: string[];
}

function nodesOf(node: Node): Node[] {
  return [node, ...("children" in node ? node.children.flatMap(nodesOf) : [])];
}

/** As GitHub names them, with a number for a heading that repeats. */
function anchorsOf(headings: Node[]): string[] {
  const slugs = headings.map((heading) =>
    nodesOf(heading)
      .map((node) => ("value" in node ? node.value : ""))
      .join("")
      .toLowerCase()
      .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

export function parseMarkdown(source: string, file: string): Markdown {
  const nodes = nodesOf(fromMarkdown(source));
  const piece = ({ position }: Node, text: string): Piece => ({
    text,
    place: `${file}:${position?.start.line}`,
  });
  return {
    blocks: nodes.flatMap((node) =>
      node.type === "code" ? { ...piece(node, node.value), language: node.lang ?? "" } : [],
    ),
    spans: nodes.flatMap((node) => (node.type === "inlineCode" ? piece(node, node.value) : [])),
    targets: nodes.flatMap((node) => ("url" in node ? piece(node, node.url) : [])),
    anchors: anchorsOf(nodes.filter(({ type }) => type === "heading")),
  };
}

/** `file` is a path in the checkout. */
export function readMarkdown(file: string): Markdown {
  return parseMarkdown(readFileSync(join(CHECKOUT, file), "utf8"), file);
}

import { reveal } from "./escapes.ts";

/** The part of an HTML syntax tree that Markdown produces. */
export interface MarkdownNode {
  type: string;
  tagName?: string;
  value?: string;
  properties?: Record<string, unknown>;
  children?: MarkdownNode[];
}

function element(tagName: string, children: MarkdownNode[], properties = {}): MarkdownNode {
  return { type: "element", tagName, properties, children };
}

function revealed(value: string): MarkdownNode[] {
  return reveal(value).map(({ text, escaped }) => {
    const node = { type: "text", value: text };
    return escaped ? element("span", [node], { className: ["escape"] }) : node;
  });
}

function inert(node: MarkdownNode): MarkdownNode[] {
  if (node.value !== undefined) return revealed(node.value);
  const { tagName = "span", properties: { alt, src, href, start } = {} } = node;
  const children = (node.children ?? []).flatMap(inert);
  if (tagName === "img") return revealed(`[image: ${String(alt)}] (${String(src)})`);
  if (tagName === "a") return [...children, ...revealed(` (${String(href)})`)];
  if (/^h\d$/.test(tagName)) return [element("p", [element("strong", children)])];
  return [element(tagName, children, { start })];
}

/**
 * A rehype plugin that leaves nothing to load or follow, and no heading to pass for the page's own. It works after
 * parsing, because `&#x202E;` is not a hidden character until then.
 */
export function inertMarkdown(): (tree: MarkdownNode) => void {
  return (tree) => {
    tree.children = tree.children?.flatMap(inert);
  };
}

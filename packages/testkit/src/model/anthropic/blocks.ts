import type { Block } from "../script.ts";

export function blocksOf(content: string | Block[] | undefined): Block[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textOf(content: string | Block[] | undefined): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join("\n");
}

export function ofType(type: string, content: string | Block[] | undefined): Block[] {
  return blocksOf(content).filter((block) => block.type === type);
}

import { escapeText, paint, type Style } from "./terminal.ts";

const DIFF_STYLES: [RegExp, Style][] = [
  [/^(diff --git|\+\+\+|---) /, "bold"],
  [/^@@/, "cyan"],
  [/^\+/, "green"],
  [/^-/, "red"],
];

export function colourDiff(diff: string): string {
  const lines = escapeText(diff).replace(/\n$/, "").split("\n");
  return lines
    .map((line) => {
      const style = DIFF_STYLES.find(([pattern]) => pattern.test(line))?.[1];
      return style ? paint(style, line) : line;
    })
    .join("\n");
}

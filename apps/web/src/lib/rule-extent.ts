/** The last line of the YAML list item that starts on `line`. Both count from 1. */
export function ruleExtent(lines: readonly string[], line: number): number {
  const indentOf = (text = ""): number => text.search(/\S/);
  const indent = indentOf(lines[line - 1]);
  let last = line;
  while (indentOf(lines[last]) > indent) last++;
  return last;
}

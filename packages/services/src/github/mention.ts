/** Without what its writer only quotes: code, quoted lines and hidden comments. */
function ownWords(text: string): string {
  let fence = "";
  const lines = text
    .replace(/<!--[^]*?(?:-->|$)/g, " ")
    .split(/\r\n?|\n/)
    .filter((line) => {
      const [, marks = "", rest = ""] = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/s.exec(line.slice(0, 1000)) ?? [];
      const inside = fence !== "" || marks !== "";
      if (!fence) fence = marks;
      else if (marks.startsWith(fence) && !rest.trim()) fence = "";
      return !inside && !/^\s*>/.test(line);
    });
  return lines.join("\n").replace(/`+[^`\n]*`+/g, " ");
}

export function mentions(text: string, slug: string): boolean {
  const called = ownWords(text).match(/(?<![\w/@\\.-])@[\w/-]+/g) ?? [];
  return called.some((name) => name.toLowerCase() === `@${slug.toLowerCase()}`);
}

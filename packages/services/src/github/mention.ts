/** Without what its writer only quotes: code, quoted lines and hidden comments. */
function ownWords(text: string): string {
  let fence = "";
  let inParagraph = false;
  const lines = text
    .replace(/<!--[^]*?(?:-->|$)/g, " ")
    .split(/\r\n?|\n/)
    .filter((whole) => {
      const isIndentedCode = !fence && !inParagraph && /^( {4}|\t)/.test(whole);
      if (isIndentedCode) return false;
      const line = fence ? whole : whole.replace(/^\s*(?:[-*+]|\d{1,9}[.)]) /, "");
      const [, marks = "", rest = ""] = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/s.exec(line.slice(0, 1000)) ?? [];
      const inside = fence !== "" || marks !== "";
      if (!fence) fence = marks;
      else if (marks.startsWith(fence) && !rest.trim()) fence = "";
      inParagraph = !inside && line.trim() !== "";
      return !inside && !/^\s*>/.test(line);
    });
  return lines
    .join("\n")
    .replace(/`+[^`\n]*`+/g, " ")
    .replace(/<(pre|code|blockquote)[\s>][^]*?(?:<\/\1>|$)/gi, " ");
}

export function mentions(text: string, slug: string): boolean {
  const called = ownWords(text).match(/(?<![\w/@\\.-])@[\w/-]+/g) ?? [];
  return called.some((name) => name.toLowerCase() === `@${slug.toLowerCase()}`);
}

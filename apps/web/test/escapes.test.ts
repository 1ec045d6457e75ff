import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import { expect, test } from "vitest";
import { reveal, revealText } from "../src/lib/escapes.ts";
import { inertMarkdown } from "../src/lib/inert-markdown.ts";

test.each([
  ["NUL", 0x0],
  ["a carriage return", 0xd],
  ["a terminal escape", 0x1b],
  ["a C1 control", 0x9b],
  ["a no-break space", 0xa0],
  ["a soft hyphen", 0xad],
  ["a zero-width space", 0x200b],
  ["a line separator", 0x2028],
  ["a direction override", 0x202e],
  ["a direction isolate", 0x2066],
  ["a blank braille cell", 0x2800],
  ["a Hangul filler", 0x3164],
  ["a lone surrogate", 0xd800],
  ["a variation selector", 0xfe0f],
  ["a tag character", 0xe0041],
])("%s is shown as an escape", (_name, code) => {
  const hex = code.toString(16).toUpperCase().padStart(4, "0");
  expect(revealText(`a${String.fromCodePoint(code)}b`)).toBe(`a\\u{${hex}}b`);
});

test("ordinary text in any script is left alone", () => {
  const text = "naïve 日本語 שלום 🙂\n\tend";
  expect(reveal(text)).toEqual([{ text, escaped: false }]);
});

test("a typed escape can be told from a real hidden character", () => {
  expect(reveal("\\u{200B}\u200B\u200B")).toEqual([
    { text: "\\u{200B}", escaped: false },
    { text: "\\u{200B}\\u{200B}", escaped: true },
  ]);
});

test.each([
  ["![alt](https://example.com/a.png)", "<p>[image: alt] (https://example.com/a.png)</p>"],
  ["[safe](https://example.com)", "<p>safe (https://example.com)</p>"],
  ["<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"],
  ["# Approved", "<p><strong>Approved</strong></p>"],
  ["a&#x202E;b", '<p>a<span class="escape">\\u{202E}</span>b</p>'],
  ["`a\u200Bb`", '<p><code>a<span class="escape">\\u{200B}</span>b</code></p>'],
  ["3. *third*", '<ol start="3">\n<li><em>third</em></li>\n</ol>'],
])("the Markdown %j is drawn inert", (source, html) => {
  expect(renderToStaticMarkup(createElement(Markdown, { rehypePlugins: [inertMarkdown] }, source))).toBe(html);
});

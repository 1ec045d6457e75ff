// No meaning rests on colour or on a background, since printers drop both.
export const STYLE = `
@page { margin: 18mm 16mm; @bottom-right { content: counter(page) " of " counter(pages); font: 8pt system-ui, sans-serif } }
:root { --paper: #fff; --sunken: #f2f4f7; --line: #c9ced6; --ink: #1b1f24; --muted: #505866; --good: #17663a; --bad: #a8201a; --wait: #7a4a00 }
@media screen and (prefers-color-scheme: dark) {
  :root { color-scheme: dark; --paper: #15181c; --sunken: #23282f; --line: #434a55; --ink: #e8eaed; --muted: #a9b1bd; --good: #6fd398; --bad: #ff9289; --wait: #f0bd62 }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--paper); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 50rem; margin: 0 auto; padding: 2rem 1rem 3rem }
h1 { margin: 0; font-size: 1.7em; line-height: 1.2 }
h2 { margin: 1.8em 0 .6em; padding-bottom: .2em; border-bottom: 2px solid; font-size: 1.25em }
h3 { margin: 1.4em 0 .4em; font-size: 1.05em }
h2, h3 { break-after: avoid }
p { margin: .3em 0 }
.lead { margin-top: .9em }
ul { margin: .4em 0; padding-left: 1.3em }
li { margin: .3em 0 }
code { padding: 0 .2em; border-radius: 3px; background: var(--sunken); font: .88em ui-monospace, monospace; white-space: pre-wrap }
code, blockquote, strong, dd { unicode-bidi: isolate }
blockquote { margin: .4em 0; padding: .3em .8em; border-left: 3px solid var(--line); background: var(--sunken); white-space: pre-wrap; overflow: hidden }
dl { margin: 0 }
dl div { display: grid; grid-template-columns: 6.5em minmax(0, 1fr); gap: .8em; padding: .12em 0 }
dd { margin: 0 }
dt, .small, header p { color: var(--muted) }
.small { font-size: .85em; font-weight: 400 }
.escape { padding: 0 .15em; border: 1px solid; border-radius: 3px; color: var(--wait); font: .85em ui-monospace, monospace }
.good { --tone: var(--good) }
.bad { --tone: var(--bad) }
.wait { --tone: var(--wait) }
.verdict { margin: 1.2em 0; padding: .8em 1em; border: 2px solid var(--tone); border-radius: 6px; background: color-mix(in srgb, var(--tone) 7%, var(--paper)) }
.verdict.bad { border-width: 5px }
.verdict.good ul, .verdict.good li { margin-block: 0 }
.verdict h2 { margin: 0; border: 0; color: var(--tone) }
.step { margin: .5em 0; padding: .3em .8em; border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 4px }
table { width: 100%; border-collapse: collapse; font-size: .93em }
th, td { padding: .3em .6em .3em 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
thead th { border-color: var(--muted) }
th { overflow-wrap: normal }
td p { margin: 0 }
th .small { display: block }
.steps { table-layout: fixed }
.steps thead th:first-child { width: 4.8em }
.steps thead th:last-child { width: 32% }
.plain { overflow-wrap: normal }
.refused { color: var(--bad); font-weight: 600 }
tr, li, .step, .proof, dl div { break-inside: avoid }
@media print {
  body { font-size: 10pt }
  main { max-width: none; padding: 0 }
  .many .run { break-before: page }
}
`;

/** Printed pages get separated from the first. */
export const FAILED_ON_EVERY_PAGE = `@page { @top-center { content: "This record failed its check. Do not rely on it."; color: #a8201a; font: 700 9pt system-ui, sans-serif } }`;

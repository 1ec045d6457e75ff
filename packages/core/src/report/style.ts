// No meaning rests on colour or on a background, since printers drop both.
export const STYLE = `
@page { margin: 18mm 16mm; @bottom-right { content: counter(page) " of " counter(pages); font: 8pt system-ui, sans-serif } }
* { box-sizing: border-box }
body { margin: 0; background: #fff; color: #1b1f24; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
main { max-width: 50rem; margin: 0 auto; padding: 2rem 1rem 3rem }
h1 { margin: 0; font-size: 1.7em; line-height: 1.2 }
h2 { margin: 1.8em 0 .6em; padding-bottom: .2em; border-bottom: 2px solid; font-size: 1.25em }
h3 { margin: 1.4em 0 .4em; font-size: 1.05em }
h2, h3 { break-after: avoid }
p { margin: .3em 0 }
ul { margin: .4em 0; padding-left: 1.3em }
li { margin: .3em 0 }
code { padding: 0 .2em; border-radius: 3px; background: #f0f2f5; font: .88em ui-monospace, monospace; white-space: pre-wrap }
code, blockquote, strong, dd { unicode-bidi: isolate }
blockquote { margin: .4em 0; padding: .3em .8em; border-left: 3px solid #aab1bb; background: #f7f8fa; white-space: pre-wrap; overflow: hidden }
dl { margin: 0 }
dl div { display: grid; grid-template-columns: 6.5em minmax(0, 1fr); gap: .8em; padding: .12em 0 }
dd { margin: 0 }
dt, .small, header p { color: #505866 }
.small { font-size: .85em; font-weight: 400 }
.escape { padding: 0 .15em; border: 1px solid; border-radius: 3px; color: #7a4a00; font: .85em ui-monospace, monospace }
.good { --tone: #17663a; --soft: #eef8f1 }
.bad { --tone: #a8201a; --soft: #fdf0ef }
.wait { --tone: #7a4a00 }
.verdict { margin-top: 1.2em; padding: .8em 1em; border: 2px solid var(--tone); border-radius: 6px; background: var(--soft) }
.verdict.bad { border-width: 5px }
.verdict h2 { margin: 0; border: 0; color: var(--tone) }
.step { margin: .5em 0; padding: .3em .8em; border: 1px solid #d5d9df; border-left: 4px solid var(--tone); border-radius: 4px }
table { width: 100%; border-collapse: collapse; font-size: .93em }
th, td { padding: .3em .6em .3em 0; border-bottom: 1px solid #d5d9df; text-align: left; vertical-align: top }
thead th { border-color: #505866 }
th { overflow-wrap: normal }
td p { margin: 0 }
th .small { display: block }
.steps { table-layout: fixed }
.steps thead th:first-child { width: 4.8em }
.steps thead th:last-child { width: 32% }
.plain { overflow-wrap: normal }
.refused { color: #a8201a; font-weight: 600 }
tr, li, .step, dl div { break-inside: avoid }
@media print {
  body { font-size: 10pt }
  main { max-width: none; padding: 0 }
  .many .run { break-before: page }
}
`;

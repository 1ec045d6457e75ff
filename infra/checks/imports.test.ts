import { expect, test } from "vitest";
import { importFaults, isSource } from "./imports.ts";

test.each([
  ["apps/worker/src/main.ts", 'import "@remit/services";'],
  ["packages/services/src/a.ts", 'import "@remit/db"; import "node:fs";'],
  ["packages/db/src/a.ts", 'import "@remit/core"; import "./b.ts";'],
  ["apps/web/src/api/a.ts", 'import "@remit/services"; import "../lib/b.ts";'],
  ["apps/web/src/features/runs/a.tsx", 'import "@remit/core"; import "../../lib/b.ts"; const a = <b />;'],
  ["apps/cli/src/commands/up.ts", 'await import("../operator/up.ts");'],
  ["apps/cli/src/operator/up.ts", 'import "@remit/testkit"; import "../output/table.ts";'],
  ["packages/core/src/a.ts", '// import "@remit/db"\nconst text = \'import "@remit/db"\';'],
])("%s may hold %s", (file, source) => {
  expect(importFaults(file, source)).toEqual([]);
});

test.each([
  ["packages/contracts/src/a.ts", 'import "@remit/core";', /no other package/],
  ["packages/core/src/a.ts", 'import type { A } from "@remit/db";', /only contracts/],
  ["packages/core/src/a.ts", 'type A = import("@remit/db").A;', /only contracts/],
  ["packages/core/src/a.ts", 'import "fs";', /Node's modules/],
  ["packages/db/src/a.ts", 'export * from "@remit/services";', /only core, contracts/],
  ["packages/db/src/a.ts", 'export { a } from "@remit/egress/dial";', /only core, contracts/],
  ["packages/db/src/a.ts", 'import "../../services/src/a.ts";', /leave its workspace/],
  ["packages/services/src/a.ts", 'import "@remit/worker";', /may import only/],
  ["apps/gateway/src/a.ts", 'import "@remit/testkit";', /may import only/],
  ["apps/runner/src/a.ts", 'await import("@remit/sandbox");', /the runner may import only/],
  ["apps/web/src/features/a.tsx", 'import "@remit/services";', /browser code may import only/],
  ["apps/web/src/lib/a.ts", 'await import("../api/a.ts");', /may not import from servers/],
  ["apps/web/src/components/a.tsx", 'import "@/api/a";', /may not import from servers/],
  ["apps/cli/src/commands/a.ts", 'import "@remit/db";', /client code may import only/],
  ["apps/cli/src/main.ts", 'import "./operator/up.ts";', /only with import\(\)/],
  ["packages/new/src/a.ts", "", /no place in the import order/],
])("%s may not hold %s", (file, source, message) => {
  expect(importFaults(file, source)).toEqual([expect.stringMatching(message)]);
});

test("a fault names its line", () => {
  const source = '// é😀😀😀😀😀😀😀😀\nimport "@remit/db";\n\n\n';
  expect(importFaults("packages/core/src/a.ts", source)[0]).toMatch(/^packages\/core\/src\/a\.ts:2: @remit\/db: /);
});

test("source is checked, and tests are not", () => {
  const files = ["apps/cli/bin/remit.js", "apps/web/src/app/page.tsx", "packages/db/test/a.test.ts", "docs/cli.md"];
  expect(files.filter(isSource)).toEqual(files.slice(0, 2));
});

test("the modules that can dial are never loaded whole", () => {
  expect(importFaults("apps/gateway/src/a.ts", 'await import("node:net");')).toEqual([
    expect.stringContaining("by name"),
  ]);
});

import { authRoutes, type Route, routes } from "@remit/contracts";
import { expect, test } from "vitest";
import { openApiDocument } from "../src/api/openapi.ts";
import { clientExample, curlExample } from "../src/lib/api-examples.ts";
import { ceilingOf } from "../src/lib/chart.ts";
import { type Schema, type OpenApi, operationsOf, searchOperations } from "../src/lib/openapi.ts";
import { shapesOf, typeLabel } from "../src/lib/json-schema.ts";

const document = JSON.parse(JSON.stringify(openApiDocument("https://remit.example.com"))) as OpenApi;
const operations = operationsOf(document);
const named = (wanted: string) => operations.find(({ id }) => id === wanted)!;

test("the reference lists every route under a subject, and can name the type of each member", () => {
  const groups = document.tags.map(({ name }) => name);
  const listed = operations.filter(({ group }) => groups.includes(group)).map(({ id }) => id);
  expect(listed).toEqual(expect.arrayContaining([...Object.keys(routes), ...Object.keys(authRoutes), "getMe"]));

  const labels = new Set<string>();
  function walk(schema: Schema) {
    labels.add(typeLabel(schema));
    for (const { fields } of shapesOf(schema, document.components.schemas))
      for (const field of fields) walk(field.schema);
  }
  for (const { body, reply } of operations) for (const content of [body, reply]) if (content) walk(content.schema);
  expect([...labels]).toEqual(
    expect.arrayContaining(["array of Run", "date-time or null", "[integer, integer] or null"]),
  );
  expect([...labels].filter((label) => /undefined|^$/.test(label))).toEqual([]);
});

test("its examples give what a route needs, in the form that the route takes", () => {
  expect(curlExample(named("createRun")).split(" \\\n  ")).toEqual([
    'curl -X POST "https://remit.example.com/api/v1/orgs/ORG/runs"',
    '-H "Authorization: Bearer $REMIT_TOKEN"',
    '-H "Content-Type: application/json"',
    `-d '{"agent":"AGENT","repository":{"name":"NAME"},"task":"TASK"}'`,
  ]);
  expect(curlExample(named("proveConsistency"))).toContain("?from=1");
  expect(clientExample(named("listRuns"))).toContain('remit.list("listRuns", {})');
  expect(clientExample(named("approve"))).toContain('remit.call("approve", { approval_id: "APPROVAL_ID" })');
  expect(clientExample(named("signIn"))).toBeNull();
  const uploads = Object.entries<Route>(routes).filter(([, { takes }]) => takes);
  for (const [name] of uploads) expect(curlExample(named(name))).toContain("--data-binary");
  expect(searchOperations(operations, "POST  cancel run").map(({ id }) => id)).toContain("cancelRun");
});

test("a chart's axis ends at a round figure whose half is whole", () => {
  expect([0, 1, 3, 5, 11, 47, 100, 101, 4_500_000].map(ceilingOf)).toEqual([2, 2, 4, 6, 12, 50, 100, 120, 5_000_000]);
});

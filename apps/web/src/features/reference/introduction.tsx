import { ERROR_STATUS } from "@remit/contracts";
import type { ReactNode } from "react";
import { CopyField } from "../../components/copy.tsx";
import { Facts, Section, Title } from "../../components/page.tsx";
import { shapesOf } from "../../lib/json-schema.ts";
import type { OpenApi } from "../../lib/openapi.ts";
import { Prose, Shapes } from "./schema-tree.tsx";

const RULES = {
  Tokens: "Send `Authorization: Bearer`. Make a token on your account's page, or with `remit login`.",
  Lists: "Pass `next_cursor` back as `cursor`, or as `after` for events, until it is null.",
  Retries: "A route that answers 201 gives the same reply to the same `Idempotency-Key` for 24 hours.",
  "Others' ids": "Whatever belongs to another organisation, or to a team that you cannot read, is a 404.",
  "Live events": "A run's stream is server-sent events. Each `id` is a `seq`, so resume with `Last-Event-ID`.",
};

const CODES = Map.groupBy(Object.entries(ERROR_STATUS), ([, status]) => status);

export function Introduction({ document: { servers, components } }: { document: OpenApi }): ReactNode {
  const base = servers[0]?.url ?? "";
  const rules = Object.entries(RULES).map(([name, rule]) => [name, <Prose key={name}>{rule}</Prose>] as const);
  const codes = [...CODES].map(
    ([status, having]) =>
      [
        status,
        <code key={status} className="text-xs">
          {having.map(([code]) => code).join(", ")}
        </code>,
      ] as const,
  );
  const typed = [
    'import { createClient } from "remit/client";',
    "",
    `const remit = createClient({ url: "${new URL(base).origin}", org: "ORG", token: "TOKEN" });`,
    'for await (const run of remit.list("listRuns", {})) console.log(run.id, run.status);',
  ];
  return (
    <div className="max-w-3xl space-y-6">
      <Title>API reference</Title>
      <div>
        <h1 className="text-xl font-semibold tracking-tight">API reference</h1>
        <p className="mt-0.5 text-muted">
          The dashboard and the CLI use this API and nothing else. These pages are made from the schemas that this
          install validates with.
        </p>
      </div>
      <CopyField label="With curl">{`curl "${base}/me" -H "Authorization: Bearer $REMIT_TOKEN"`}</CopyField>
      <CopyField label="With the typed client, which is in Remit's package">{typed.join("\n")}</CopyField>
      <Section title="On every route">
        <div className="card p-4">
          <Facts facts={Object.fromEntries(rules)} />
        </div>
      </Section>
      <Section title="Error codes" aside="by status">
        <div className="card p-4">
          <Facts facts={Object.fromEntries(codes)} />
        </div>
      </Section>
      <Section title="An error's body" aside="application/problem+json">
        <div className="card px-4">
          <Shapes
            shapes={shapesOf(components.schemas.Problem ?? {}, components.schemas)}
            named={components.schemas}
            marks="optional"
          />
        </div>
      </Section>
    </div>
  );
}

import type { ReactNode } from "react";
import { CopyField } from "../../components/copy.tsx";
import { Section, Title } from "../../components/page.tsx";
import { clientExample, curlExample } from "../../lib/api-examples.ts";
import { type Named, shapesOf } from "../../lib/json-schema.ts";
import type { Content, Operation } from "../../lib/openapi.ts";
import { Method } from "./method.tsx";
import { Fields, Prose, Shapes } from "./schema-tree.tsx";

const PLACES = { path: "In the path", query: "In the query", header: "Headers" };

interface BodyProps {
  title: string;
  content: Content | undefined;
  named: Named;
  marks: "required" | "optional";
}

function Body({ title, content, named, marks }: BodyProps): ReactNode {
  const shapes = shapesOf(content?.schema ?? {}, named);
  return (
    <Section title={title} aside={content?.type}>
      <div className={`card px-4 ${shapes.length === 1 ? "" : "py-2"}`}>
        {shapes.length > 0 ? (
          <Shapes shapes={shapes} named={named} marks={marks} />
        ) : (
          <p className="text-muted">
            {content && content.type !== "application/json" ? "Bytes, not JSON." : "It has no members to describe."}
          </p>
        )}
      </div>
    </Section>
  );
}

export function OperationView({ operation, named }: { operation: Operation; named: Named }): ReactNode {
  const { id, group, method, server, path, summary, description, parameters, body, status, reply } = operation;
  const [curl, typed] = [curlExample(operation), clientExample(operation)];
  return (
    <>
      <Title>{id}</Title>
      <div className="space-y-2">
        <p className="eyebrow">{group}</p>
        <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{id}</h1>
        <p className="flex items-start gap-2">
          <Method>{method}</Method> <code className="text-xs/5 wrap-anywhere">{new URL(server).pathname + path}</code>
        </p>
        <p>
          <Prose>{`${summary}. ${description ?? ""}`}</Prose>
        </p>
      </div>
      <div className="grid items-start gap-6 xl:grid-cols-2">
        <div className="min-w-0 space-y-3 xl:sticky xl:top-6 xl:order-last">
          <CopyField label="With curl">{curl}</CopyField>
          {typed && <CopyField label="With the typed client">{typed}</CopyField>}
        </div>
        <div className="min-w-0 space-y-5">
          {Object.entries(PLACES).map(([place, title]) => {
            const fields = parameters
              .filter((one) => one.in === place)
              .map(({ name, schema, required = false, description: about }) => ({
                name,
                required,
                schema: { description: about, ...schema },
              }));
            return (
              fields.length > 0 && (
                <Section key={place} title={title}>
                  <div className="card px-4">
                    <Fields fields={fields} named={named} marks="required" />
                  </div>
                </Section>
              )
            );
          })}
          {body && <Body title="Body" content={body} named={named} marks="required" />}
          <Body title={`Reply: ${status}`} content={reply} named={named} marks="optional" />
        </div>
      </div>
    </>
  );
}

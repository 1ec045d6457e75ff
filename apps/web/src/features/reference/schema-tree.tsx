import { type ReactNode, useState } from "react";
import { type Field, limitsOf, type Named, type Shape, shapesOf, typeLabel, valuesOf } from "../../lib/json-schema.ts";

/** Words in backticks are code. */
export function Prose({ children }: { children: string }): ReactNode {
  return children.split("`").map((piece, at) =>
    at % 2 === 0 ? (
      piece
    ) : (
      <code key={at} className="text-[0.9em]">
        {piece}
      </code>
    ),
  );
}

/** Its content is made only once it is opened, since an event alone has thousands of members. */
function Folded({ summary, children }: { summary: ReactNode; children: () => ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="w-fit cursor-pointer py-1 text-xs text-accent">{summary}</summary>
      {open && <div className="border-l pl-2 sm:pl-4">{children()}</div>}
    </details>
  );
}

interface TreeProps {
  named: Named;
  /** In a request it matters what must be given, and in a reply what may be missing. */
  marks: "required" | "optional";
}

function FieldRow({ field: { name, schema, required }, ...tree }: TreeProps & { field: Field }): ReactNode {
  const [shapes, values, limits] = [shapesOf(schema, tree.named), valuesOf(schema), limitsOf(schema)];
  return (
    <li className="space-y-1 py-2 wrap-anywhere">
      <p className="flex flex-wrap items-baseline gap-x-2 text-xs">
        <code className="font-semibold">{name}</code> <span className="text-muted">{typeLabel(schema)}</span>{" "}
        {required === (tree.marks === "required") && (
          <span className={required ? "text-wait" : "text-muted italic"}>{tree.marks}</span>
        )}
      </p>
      {schema.description && (
        <p>
          <Prose>{schema.description}</Prose>
        </p>
      )}
      {values.length > 0 && (
        <p className="flex flex-wrap gap-1">
          {values.map(String).map((value) => (
            <code key={value} className="rounded-sm bg-sunken px-1 text-xs/5">
              {value}
            </code>
          ))}
        </p>
      )}
      {limits.length > 0 && <p className="text-xs text-muted">{limits.join(" · ")}</p>}
      {shapes.length > 0 && (
        <Folded summary={shapes.length > 1 ? `The ${shapes.length} forms of ${name}` : `Members of ${name}`}>
          {() => <Shapes shapes={shapes} {...tree} />}
        </Folded>
      )}
    </li>
  );
}

export function Fields({ fields, ...tree }: TreeProps & { fields: Field[] }): ReactNode {
  return (
    <ul className="divide-y">
      {fields.map((field) => (
        <FieldRow key={field.name} field={field} {...tree} />
      ))}
    </ul>
  );
}

export function Shapes({ shapes, ...tree }: TreeProps & { shapes: Shape[] }): ReactNode {
  return shapes.map(({ mark, fields }, at) =>
    shapes.length === 1 ? (
      <Fields key={at} fields={fields} {...tree} />
    ) : (
      <Folded
        key={at}
        summary={
          <code className="wrap-anywhere">
            {mark ??
              fields
                .slice(0, 5)
                .map(({ name }) => name)
                .join(", ")}
          </code>
        }
      >
        {() => <Fields fields={fields} {...tree} />}
      </Folded>
    ),
  );
}

import { type Connection, type ConnectionDocument, type ConnectionType, isModelProvider } from "@remit/contracts";
import type { ReactNode } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Input } from "../../components/fields.tsx";
import type { FormValues } from "../../lib/form-values.ts";

type Marks = Pick<ConnectionDocument, "untrusted" | "read_only_tools">;

/** A type of connection that has no use for one refuses it, even when it is false or empty. */
export function marksOf({ untrusted, read_only_tools: tools }: Pick<Connection, keyof Marks>): Marks {
  return { untrusted: untrusted || undefined, read_only_tools: tools.length > 0 ? tools : undefined };
}

export function marksIn(values: FormValues): Marks {
  const read_only_tools = values.words("read_only_tools");
  return marksOf({ untrusted: values.checked("untrusted"), read_only_tools });
}

export function TrustFields({ type, current }: { type: ConnectionType; current?: Connection }): ReactNode {
  if (isModelProvider(type)) return null;
  return (
    <>
      <Checkbox
        label={<span className="font-medium">Untrusted</span>}
        name="untrusted"
        defaultChecked={current?.untrusted}
        hint="Outsiders can write what it gives. A run that reads it is tainted, and the standard policy then asks before anything leaves."
      />
      {type === "mcp" && (
        <Input
          label="Read-only tools"
          name="read_only_tools"
          placeholder="e.g. get_* search_*"
          defaultValue={current?.read_only_tools.join(" ")}
          hint="Those that change nothing, which a tainted run may still use."
        />
      )}
    </>
  );
}

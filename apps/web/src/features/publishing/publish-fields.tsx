import type { PublishRequest } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Checkbox } from "../../components/checkbox.tsx";
import { Input } from "../../components/fields.tsx";
import type { FormValues } from "../../lib/form-values.ts";

export function publishOf(values: FormValues): PublishRequest | undefined {
  return values.checked("publish") ? { title: values.optional("title"), base: values.optional("base") } : undefined;
}

export function PublishFields({ initial }: { initial?: PublishRequest }): ReactNode {
  const [wanted, setWanted] = useState(initial !== undefined);
  return (
    <>
      <Checkbox
        label="Publish when it completes"
        name="publish"
        hint="Push its diff to a new branch and, on GitHub, open a pull request. The policy decides, and may ask a person."
        checked={wanted}
        onChange={({ target }) => setWanted(target.checked)}
      />
      {wanted && (
        <div className="grid gap-4 sm:grid-cols-2">
          <Input
            label="Title"
            name="title"
            maxLength={250}
            defaultValue={initial?.title}
            placeholder="The task's first line"
          />
          <Input
            label="Base branch"
            name="base"
            defaultValue={initial?.base}
            placeholder="The one that it starts from"
          />
        </div>
      )}
    </>
  );
}

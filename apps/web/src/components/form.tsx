import { type ReactNode, useState } from "react";
import { FormLoadingContext } from "../lib/form-loading.ts";
import { type FormValues, formValues } from "../lib/form-values.ts";
import { useChange } from "../lib/queries.ts";
import { Button, type ButtonProps } from "./button.tsx";
import { ErrorNotice, Notice } from "./notice.tsx";

interface FormProps extends Pick<ButtonProps, "look" | "refusal" | "inactive"> {
  /** The words on its button. */
  verb: string;
  submit: (values: FormValues) => Promise<unknown>;
  /** Said when it has worked, for a form that stays on the page. */
  done?: string;
  beside?: ReactNode;
  /** Its button takes the whole width. */
  stretch?: boolean;
  children?: ReactNode;
}

export function Form({
  verb,
  submit,
  done,
  beside,
  stretch,
  look = "primary",
  refusal,
  inactive,
  children,
}: FormProps): ReactNode {
  const [loading, setLoading] = useState(0);
  const change = useChange(async (form: HTMLFormElement) => {
    await submit(formValues(new FormData(form)));
    if (done) form.reset();
  });
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate(event.currentTarget);
      }}
    >
      <FormLoadingContext value={setLoading}>{children}</FormLoadingContext>
      <ErrorNotice error={change.error} />
      {done && change.isSuccess && <Notice tone="good">{done}</Notice>}
      <div className={stretch ? "grid gap-2" : "flex justify-end gap-2"}>
        {beside}
        <Button type="submit" look={look} refusal={refusal} inactive={inactive || loading > 0 || change.isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}

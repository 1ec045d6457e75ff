import { Dialog } from "radix-ui";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { FormValues } from "../lib/form-values.ts";
import { Button } from "./button.tsx";
import { Form } from "./form.tsx";

interface FormDialogProps extends Omit<ComponentProps<typeof Form>, "beside" | "done"> {
  /** The button that opens it. */
  opener: ReactNode;
  title: string;
  about: string;
}

/** A form in a dialog. With no fields it asks for confirmation, and the focus starts on the way out. */
export function FormDialog({ opener, title, about, ...form }: FormDialogProps): ReactNode {
  const [open, setOpen] = useState(false);
  async function submit(values: FormValues): Promise<void> {
    await form.submit(values);
    setOpen(false);
  }
  const back = <Button onClick={() => setOpen(false)}>Go back</Button>;
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>{opener}</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-30 grid grid-cols-1 place-items-center overflow-y-auto bg-veil p-3">
          <Dialog.Content
            className="card w-full max-w-xl p-5 shadow-xl"
            onInteractOutside={(event) => event.preventDefault()}
          >
            <Dialog.Title className="text-base font-semibold wrap-anywhere">{title}</Dialog.Title>
            <Dialog.Description className="mt-1 mb-4 text-muted">{about}</Dialog.Description>
            <Form {...form} submit={submit} beside={back} />
          </Dialog.Content>
        </Dialog.Overlay>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

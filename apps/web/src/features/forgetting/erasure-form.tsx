import type { ErasurePreview } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Input, ReasonInput } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Modal, type ModalProps } from "../../components/modal.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { Loading } from "../../components/states.tsx";
import { Preview } from "./preview.tsx";

const REASON_HINT = "Optional. It stays in the audit trail for good, so leave out what is being erased.";

interface ErasureFormProps {
  preview: { data: ErasurePreview | undefined; error: Error | null };
  verb: string;
  erase: (confirm: string, options: { reason: string | undefined }) => Promise<unknown>;
  close: () => void;
  children?: ReactNode;
}

/** It cannot be sent until its preview is in view. */
export function ErasureForm({ preview: { data, error }, verb, erase, close, children }: ErasureFormProps): ReactNode {
  const ready = data && !error && !data.blocked;
  return (
    <Form
      verb={verb}
      look="danger"
      inactive={!ready}
      beside={<Button onClick={close}>Go back</Button>}
      submit={(values) => erase(values.text("confirm"), { reason: values.optional("reason") }).then(close)}
    >
      {children}
      {error ? <ErrorNotice error={error} /> : data ? <Preview preview={data} /> : <Loading />}
      {ready && data.confirm && <Input label={`Type ${data.confirm} to confirm`} name="confirm" required />}
      {ready && <ReasonInput hint={REASON_HINT} />}
    </Form>
  );
}

/** Its content is made when it opens, so that a preview is read only then. */
export function ErasureDialog({
  children,
  ...modal
}: Pick<ModalProps, "opener" | "title" | "about"> & { children: (close: () => void) => ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return <Modal {...{ ...modal, open, setOpen }}>{children(() => setOpen(false))}</Modal>;
}

/** An earlier preview must not stand in for today's. */
export const AFRESH = { gcTime: 0 };

import type { ErasureResult } from "@remit/contracts";
import { describeSkipped } from "@remit/core/report";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Notice } from "../../components/notice.tsx";
import { plural } from "../../lib/format.ts";
import { useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { AFRESH, ErasureDialog, ErasureForm } from "./erasure-form.tsx";

interface PurgeProps {
  name: string;
  done: (result: ErasureResult) => void;
}

function PurgeForm({ name, done, close }: PurgeProps & { close: () => void }): ReactNode {
  const client = useClient();
  const [left, setLeft] = useState(0);
  async function purge(confirm: string, options: { reason: string | undefined }): Promise<void> {
    for (let erased = 0; ;) {
      const batch = await client.call("purgeRepository", { name, confirm }, options).finally(() => setLeft(0));
      erased += batch.erased;
      if (batch.remaining === 0) return done({ ...batch, erased });
      setLeft(batch.remaining);
    }
  }
  return (
    <ErasureForm preview={useRead("previewPurge", { name }, AFRESH)} verb="Purge for good" erase={purge} close={close}>
      {left > 0 && <Notice tone="wait">{plural(left, "run")} to go. Keep this page open.</Notice>}
    </ErasureForm>
  );
}

function Purge(props: PurgeProps): ReactNode {
  return (
    <ErasureDialog
      opener={
        <Button look="danger" aria-label={`Purge ${props.name}`} refusal={useRefusal("org:own")}>
          Purge
        </Button>
      }
      title={`Purge ${props.name}?`}
      about="The content of its finished runs is erased, and cannot be brought back. The repository itself is not changed."
    >
      {(close) => <PurgeForm {...props} close={close} />}
    </ErasureDialog>
  );
}

/** For a repository's row: the button, and what its last purge did. */
export function usePurge(name: string): { button: ReactNode; outcome: ReactNode } {
  const [result, setResult] = useState<ErasureResult>();
  const left = result && describeSkipped(result.skipped);
  return {
    button: <Purge name={name} done={setResult} />,
    outcome: result && (
      <Notice tone={left ? "wait" : "good"}>
        Erased {plural(result.erased, "run")}.{left && ` Left ${left}.`}
      </Notice>
    ),
  };
}

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { CopyField, ShownOnce } from "../../components/copy.tsx";
import { useOrg } from "../../lib/queries.ts";

export function useOpenTrigger(): (name: string) => void {
  const [org, router] = [useOrg(), useRouter()];
  return (name) => router.push(`/${org}/triggers/${name}?tab=setup`);
}

/** The last step of a dialog that made a trigger and its secret. */
export function Made({ name, secret, done }: { name: string; secret: string; done: () => void }): ReactNode {
  const open = useOpenTrigger();
  return (
    <div className="grid gap-4">
      <ShownOnce what="the signing secret">
        <CopyField label="Signing secret">{secret}</CopyField>
      </ShownOnce>
      <Button
        look="primary"
        className="justify-self-end"
        onClick={() => {
          done();
          open(name);
        }}
      >
        Open the trigger
      </Button>
    </div>
  );
}

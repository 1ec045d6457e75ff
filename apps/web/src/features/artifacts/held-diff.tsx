import type { Run } from "@remit/contracts";
import { ShieldAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Loaded } from "../../components/states.tsx";
import { Findings, Release, useArtifacts } from "./quarantine.tsx";

/** Says why the diff is quarantined. It shows its children, the diff itself, only to someone who asks and may. */
export function HeldDiff({ run, children }: { run: Run; children: ReactNode }): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <Loaded query={useArtifacts(run)}>
      {({ items }) => {
        const artifact = items.find(({ kind }) => kind === "diff");
        return (
          artifact && (
            <>
              <section aria-label="Quarantine" className="space-y-2 border-b px-4 py-3">
                <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-2">
                  <div className="min-w-0 flex-1 basis-64">
                    <h2 className="flex items-center gap-1.5 font-semibold text-wait">
                      <ShieldAlert aria-hidden className="size-4" /> This diff is quarantined
                    </h2>
                    <p className="mt-0.5 text-muted">
                      Until a person releases it, it cannot be published or continued, and evidence leaves it out.
                    </p>
                  </div>
                  <div className="flex gap-2">
                    <Button refusal={artifact.cannot_read} onClick={() => setShown(!shown)}>
                      {shown ? "Hide it" : "Show for review"}
                    </Button>
                    <Release run={run} artifact={artifact} />
                  </div>
                </div>
                <Findings findings={artifact.findings} />
              </section>
              {shown && <div className="flex min-h-64 flex-1 flex-col">{children}</div>}
            </>
          )
        );
      }}
    </Loaded>
  );
}

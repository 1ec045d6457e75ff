import type { Run } from "@remit/contracts";
import { whyTainted } from "@remit/core";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Notice } from "../../components/notice.tsx";
import { useOrg, useRead } from "../../lib/queries.ts";

export function WorkspaceText({
  of: { state, message, manifest_id },
}: {
  of: NonNullable<Run["workspace"]>;
}): ReactNode {
  const org = useOrg();
  return (
    <>
      <AgentText>{message}</AgentText>{" "}
      {manifest_id && (
        <Link href={`/${org}/security/trust/${manifest_id}`} prefetch={false} className="underline underline-offset-2">
          {state === "unreviewed" ? "Review it" : "See it"}
        </Link>
      )}
    </>
  );
}

/** Only for a run that went without what people would expect it to have. */
export function WorkspaceNotice({ run: { workspace, erased } }: { run: Run }): ReactNode {
  if (erased || (workspace?.state !== "unreviewed" && workspace?.state !== "unreadable")) return null;
  return (
    <Notice tone="wait">
      <WorkspaceText of={workspace} />
    </Notice>
  );
}

/** For an approver, since the rule that asks may say nothing of taint. */
export function TaintNotice({ runId }: { runId: string }): ReactNode {
  const tainted = useRead("getRun", { run_id: runId }).data?.tainted;
  if (!tainted) return null;
  return (
    <Notice tone="wait">The run is tainted, because {whyTainted(tainted)}. An outsider could have steered it.</Notice>
  );
}

export function describeTaint({ tainted }: Run): string | null {
  return tainted && `Yes, because ${whyTainted(tainted)}`;
}

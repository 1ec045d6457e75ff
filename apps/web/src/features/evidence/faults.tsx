import { type Fault, shortId } from "@remit/contracts";
import { FAULT_MEANING } from "@remit/core/report";
import Link from "next/link";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Notice } from "../../components/notice.tsx";
import { useOrg } from "../../lib/queries.ts";
import { useViewer } from "../../lib/viewer.ts";

function Place({ fault: { stream, seq } }: { fault: Fault }): ReactNode {
  const [org, { organisation }] = [useOrg(), useViewer()];
  if (!stream) return null;
  const [href, name] =
    stream === organisation.id
      ? [seq === null ? "audit" : `audit?event=${seq}`, "the audit trail"]
      : [`runs/${encodeURIComponent(stream)}`, `run ${shortId(stream)}`];
  return (
    <Link href={`/${org}/${href}`} prefetch={false} className="underline underline-offset-2">
      {seq === null ? `In ${name}` : `Event ${seq} of ${name}`}
    </Link>
  );
}

export function Faults({ faults, children }: { faults: Fault[]; children: ReactNode }): ReactNode {
  return (
    <Notice tone="bad">
      <p className="font-semibold">{children}</p>
      <ul className="mt-1 list-disc space-y-1 pl-5">
        {faults.map((fault, index) => (
          <li key={index}>
            <span className="font-medium">{FAULT_MEANING[fault.code]}.</span> <AgentText>{fault.message}</AgentText>{" "}
            <Place fault={fault} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

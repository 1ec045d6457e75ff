import { type ErasurePreview, shortId } from "@remit/contracts";
import { describeErased, describeSkipped } from "@remit/core/report";
import Link from "next/link";
import type { ReactNode } from "react";
import { Notice } from "../../components/notice.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { useOrg } from "../../lib/queries.ts";

function Copies({ ids }: { ids: string[] }): ReactNode {
  const org = useOrg();
  return (
    <>
      These runs repeat its task or carry on its changes, and stay:
      {ids.map((id) => (
        <Link key={id} href={`/${org}/runs/${id}`} prefetch={false} className="link ml-1.5 font-mono text-xs">
          {shortId(id)}
        </Link>
      ))}
    </>
  );
}

export function Preview({ preview }: { preview: ErasurePreview }): ReactNode {
  const { skipped, copied_to, blocked, not_reached } = preview;
  if (blocked) return <Notice tone="wait">{blocked}</Notice>;
  return (
    <div role="group" aria-label="Preview" className="space-y-3 rounded-md border bg-paper p-3">
      <Facts
        facts={{
          "Erases now": describeErased(preview),
          Leaves: describeSkipped(skipped),
          Copies: copied_to.length > 0 && <Copies ids={copied_to} />,
        }}
      />
      <Section title="It does not reach">
        <ul className="list-disc pl-5 text-muted">
          {not_reached.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      </Section>
    </div>
  );
}

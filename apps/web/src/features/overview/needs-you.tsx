import type { Overview } from "@remit/contracts";
import {
  ChevronRight,
  CircleCheck,
  ClipboardCheck,
  FileCog,
  Hand,
  type LucideIcon,
  NotebookPen,
  Siren,
} from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { type Tone, TONES } from "../../components/badge.tsx";
import { Panel, Rows } from "../../components/panel.tsx";
import { plural } from "../../lib/format.ts";
import { useOrg } from "../../lib/queries.ts";

type Needs = Overview["needs_you"];
type Need = [noun: string, next: string, to: string, icon: LucideIcon, tone: Tone];

const NEEDS: Record<keyof Needs, Need> = {
  approvals: ["approval", "to answer", "approvals?whose=mine", Hand, "wait"],
  incidents: ["incident", "to resolve", "security/incidents?status=open", Siren, "bad"],
  trust_reviews: ["repository configuration", "to review", "security/trust?status=pending", FileCog, "accent"],
  notes: ["note", "to accept or forget", "security/notes?status=waiting", NotebookPen, "accent"],
  access_reviews: ["access review", "to sign off", "security/reviews", ClipboardCheck, "accent"],
};

export function NeedsYou({ needs }: { needs: Needs }): ReactNode {
  const org = useOrg();
  const waiting = (Object.keys(NEEDS) as (keyof Needs)[]).filter((kind) => needs[kind] > 0);
  return (
    <Panel title="Needs you">
      {waiting.length === 0 ? (
        <p className="flex items-center gap-2.5 text-muted">
          <CircleCheck aria-hidden className={`size-8 shrink-0 rounded-md p-2 ${TONES.good}`} />
          Nothing is waiting for you.
        </p>
      ) : (
        <Rows>
          {waiting.map((kind) => {
            const [noun, next, to, Icon, tone] = NEEDS[kind];
            return (
              <li key={kind}>
                <Link href={`/${org}/${to}`} prefetch={false} className="row flex items-center gap-3 border-b-0">
                  <Icon aria-hidden className={`size-8 shrink-0 rounded-md p-2 ${TONES[tone]}`} />
                  <span className="flex-1">
                    <span className="font-semibold">{plural(needs[kind], noun)}</span> {next}
                  </span>
                  <ChevronRight aria-hidden className="size-4 shrink-0 text-muted" />
                </Link>
              </li>
            );
          })}
        </Rows>
      )}
    </Panel>
  );
}

"use client";

import { FlaskConical, KeyRound, type LucideIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { StateBadge } from "../../components/badge.tsx";
import { Form } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { useCreate, useOrg } from "../../lib/queries.ts";
import { useRefusal, useViewer } from "../../lib/viewer.ts";
import { AddKey } from "./add-key.tsx";

const SAMPLE_CALLS = [
  ["node --test", "allowed"],
  ["cat .env", "blocked"],
  ["rm -r reports", "pending"],
] as const;

function Way({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }): ReactNode {
  return (
    <section className="card space-y-3 p-5">
      <h2 className="flex items-center gap-2.5 text-base font-semibold">
        <Icon aria-hidden className="size-8 rounded-md bg-accent-soft p-2 text-accent" />
        {title}
      </h2>
      {children}
    </section>
  );
}

function TrySample(): ReactNode {
  const [org, router, create] = [useOrg(), useRouter(), useCreate()];
  const missing = useViewer().sample_available ? null : "This install has no sample.";
  const start = async (): Promise<void> => router.push(`/${org}/runs/${(await create("startSample", {})).id}`);
  return (
    <Form verb="Run the sample" refusal={useRefusal("org:manage") ?? missing} submit={start}>
      <p className="text-muted">
        The real Claude Code fixes a failing test in a sandbox. Its model is scripted, so it needs no key and you pay
        nothing. One call is denied, and one waits for you.
      </p>
      <ul className="divide-y rounded-md border bg-paper">
        {SAMPLE_CALLS.map(([command, state]) => (
          <li key={command} className="flex items-center justify-between px-3 py-2">
            <code className="text-xs">{command}</code>
            <StateBadge state={state} />
          </li>
        ))}
      </ul>
    </Form>
  );
}

export function GuidePage(): ReactNode {
  return (
    <Page
      title="Start your first run"
      about="An agent works in a sandbox. Each tool call is decided and recorded before it happens."
    >
      <div className="grid items-start gap-4 md:grid-cols-2">
        <Way icon={FlaskConical} title="Try the sample">
          <TrySample />
        </Way>
        <Way icon={KeyRound} title="Add a model key">
          <AddKey />
        </Way>
      </div>
    </Page>
  );
}

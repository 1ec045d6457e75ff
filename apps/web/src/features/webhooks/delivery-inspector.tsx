import type { DeliveryAttempt, DeliveryDetail, Webhook } from "@remit/contracts";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { AgentBlock } from "../../components/agent-text.tsx";
import { Badge } from "../../components/badge.tsx";
import { Button } from "../../components/button.tsx";
import { ErrorNotice } from "../../components/notice.tsx";
import { Facts, Section } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { useNow } from "../../components/time.tsx";
import { formatCount, formatDuration } from "../../lib/format.ts";
import { REFRESH_MS, useChange, useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { answerOf, SecondTime, StatusBadge } from "./parts.tsx";

export function useSendRefusal({ stopped }: Webhook): string | null {
  return useRefusal("webhooks:manage") ?? (stopped && "Resume the webhook first.");
}

function NextAttempt({ at }: { at: string | null }): ReactNode {
  const now = useNow(1000);
  if (!at) return "When the webhook is resumed";
  const left = Date.parse(at) - now;
  return left < 1000 ? "Now" : `In ${formatDuration(left)}`;
}

function AttemptRow({ attempt }: { attempt: DeliveryAttempt }): ReactNode {
  return (
    <li className="space-y-1.5">
      <p className="flex flex-wrap items-center gap-x-2 text-xs text-muted">
        <Badge tone={attempt.ok ? "good" : "bad"}>{answerOf(attempt)}</Badge>
        <span className="mr-auto tabular-nums">{formatCount(attempt.duration_ms)} ms</span>
        <SecondTime at={attempt.at} />
      </p>
      {attempt.detail && <AgentBlock>{attempt.detail}</AgentBlock>}
    </li>
  );
}

function Details({ webhook, delivery }: { webhook: Webhook; delivery: DeliveryDetail }): ReactNode {
  const { id, status, attempts, attempt_count: count, body } = delivery;
  return (
    <>
      <Facts
        facts={{
          Status: <StatusBadge status={status} />,
          Created: <SecondTime at={delivery.created_at} />,
          "Next attempt": status === "pending" && <NextAttempt at={delivery.next_attempt_at} />,
          Id: <code className="text-xs select-all">{id}</code>,
        }}
      />
      <Section title="Attempts" aside={count > attempts.length && `The newest ${attempts.length} of ${count}`}>
        {attempts.length === 0 && <p className="text-muted">None has been made.</p>}
        <ul className="space-y-3">
          {attempts.map((attempt, at) => (
            <AttemptRow key={count - at} attempt={attempt} />
          ))}
        </ul>
      </Section>
      <Section title="Body" aside={webhook.format === "slack" && "The message is written from this"}>
        <AgentBlock>{JSON.stringify(JSON.parse(body), null, 2)}</AgentBlock>
      </Section>
    </>
  );
}

export function DeliveryInspector({
  webhook,
  id,
  close,
}: {
  webhook: Webhook;
  id: string;
  close: () => unknown;
}): ReactNode {
  const [client, refusal, input] = [useClient(), useSendRefusal(webhook), { name: webhook.name, delivery_id: id }];
  const delivery = useRead("getDelivery", input, {
    refetchInterval: ({ state }) => state.data?.status === "pending" && REFRESH_MS,
  });
  const resend = useChange(() => client.call("resendDelivery", input));
  return (
    <>
      <div className="flex items-center gap-2">
        <h2 className="min-w-0 flex-1 text-base font-semibold wrap-anywhere">{delivery.data?.type ?? "Delivery"}</h2>
        {delivery.data && (
          <Button refusal={refusal} inactive={resend.isPending} onClick={() => resend.mutate()}>
            Resend
          </Button>
        )}
        <Button aria-label="Close the delivery" onClick={close}>
          <X aria-hidden />
        </Button>
      </div>
      <ErrorNotice error={resend.error} />
      <Loaded query={delivery}>{(one) => <Details webhook={webhook} delivery={one} />}</Loaded>
    </>
  );
}

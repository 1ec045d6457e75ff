import { STOP_MEANING, type Webhook } from "@remit/contracts";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/checkbox.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import { Ago } from "../../components/time.tsx";
import { plural } from "../../lib/format.ts";
import { useClient } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export function Standing({ webhook }: { webhook: Webhook }): ReactNode {
  const { status, stopped, failing_since: since, pending } = webhook;
  if (stopped) {
    const isDisabled = status === "disabled";
    return (
      <Notice tone={isDisabled ? "bad" : "wait"}>
        <span className="font-semibold">
          It was {status} <Ago at={stopped.at} />, because {STOP_MEANING[stopped.cause]}.
        </span>{" "}
        {pending > 0 ? `It has ${plural(pending, "event")} waiting.` : "New events wait for it."}{" "}
        {isDisabled && "Mend the receiver and send a test. Then resume it, and recover what failed."}
        {stopped.cause.startsWith("owner") && "Check that its address is still yours before you resume it."}
      </Notice>
    );
  }
  if (!since) return null;
  return (
    <Notice tone="wait">
      Its receiver began to fail <Ago at={since} />. Remit retries, and disables it if nothing arrives for a whole retry
      schedule.
    </Notice>
  );
}

export function PauseOrResume({ webhook: { name, url, stopped, pending } }: { webhook: Webhook }): ReactNode {
  const [client, refusal] = [useClient(), useRefusal("webhooks:manage")];
  const opener = (
    <Button look={stopped ? "primary" : "plain"} refusal={refusal}>
      {stopped ? "Resume" : "Pause"}
    </Button>
  );
  if (!stopped) {
    const about = "Nothing is sent until someone resumes it. Its events wait.";
    const submit = (): Promise<unknown> => client.call("pauseWebhook", { name });
    return <FormDialog title={`Pause ${name}?`} verb="Pause webhook" {...{ opener, about, submit }} />;
  }
  return (
    <FormDialog
      opener={opener}
      title={`Resume ${name}?`}
      about={`You will own it, and the organisation's events will go to ${new URL(url).host}.`}
      verb="Resume webhook"
      submit={(values) => client.call("resumeWebhook", { name, skip_waiting: values.checked("skip") })}
    >
      {pending > 0 && (
        <Checkbox
          name="skip"
          label={`Skip the ${plural(pending, "event")} that waited`}
          hint="What is skipped is marked as failed, and can still be recovered."
        />
      )}
    </FormDialog>
  );
}

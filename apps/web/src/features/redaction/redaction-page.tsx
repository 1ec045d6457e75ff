"use client";

import { type ReactNode, useState } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Button } from "../../components/button.tsx";
import { Confirm } from "../../components/confirm.tsx";
import { Input, ReasonInput, SlugInput } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Page } from "../../components/page.tsx";
import { Panel, Row, Rows } from "../../components/panel.tsx";
import { Loaded } from "../../components/states.tsx";
import { useClient, useRead } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";
import { Trial } from "./trial.tsx";

interface Pattern {
  name: string;
  pattern: string | null;
}

function PatternFields({ saved }: { saved: Pattern | undefined }): ReactNode {
  const [name, setName] = useState(saved?.name ?? "");
  const [pattern, setPattern] = useState(saved?.pattern ?? "");
  return (
    <>
      {!saved && (
        <SlugInput
          label="Name"
          name="name"
          hint="Records show it in place of the secret."
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      )}
      <Input
        label="Pattern"
        name="pattern"
        hint="RE2 syntax, matched line by line. With a group named secret, only that group is hidden."
        placeholder="e.g. ACME-[0-9A-F]{16}"
        className="control font-mono"
        maxLength={500}
        spellCheck={false}
        value={pattern}
        onChange={({ target }) => setPattern(target.value)}
        required
      />
      <Trial name={name} pattern={pattern} />
      <ReasonInput />
    </>
  );
}

function SavePattern({ saved }: { saved?: Pattern }): ReactNode {
  const client = useClient();
  return (
    <FormDialog
      opener={
        <Button aria-label={saved && `Change ${saved.name}`} refusal={useRefusal("org:manage")}>
          {saved ? "Change" : "Add a pattern"}
        </Button>
      }
      title={saved ? `Change ${saved.name}` : "Add a pattern"}
      about="It applies at once, to runs under way too. Earlier records stay as they are."
      verb="Save pattern"
      submit={(values) =>
        client.call(
          "saveRedactionPattern",
          { name: saved?.name ?? values.text("name"), pattern: values.raw("pattern") },
          { reason: values.optional("reason") },
        )
      }
    >
      <PatternFields saved={saved} />
    </FormDialog>
  );
}

function PatternRow({ saved }: { saved: Pattern }): ReactNode {
  const [client, { name, pattern }] = [useClient(), saved];
  return (
    <Row
      title={name}
      detail={
        pattern === null ? (
          "Only admins and auditors see the pattern."
        ) : (
          <code>
            <AgentText>{pattern}</AgentText>
          </code>
        )
      }
      actions={
        <>
          <SavePattern saved={saved} />
          <Confirm
            label="Remove"
            subject={name}
            refusal={useRefusal("org:manage")}
            title={`Remove ${name}?`}
            about="Its matches are then recorded as they are, and quarantine nothing. What it has hidden stays hidden."
            verb="Remove pattern"
            submit={(values) => client.call("removeRedactionPattern", { name }, { reason: values.optional("reason") })}
          >
            <ReasonInput />
          </Confirm>
        </>
      }
    />
  );
}

export function RedactionPage(): ReactNode {
  const mayTry = useRefusal("org:manage") === null;
  return (
    <Page
      title="Redaction"
      about="Secrets are hidden in a run's records. The agent still reads and writes the real text."
    >
      <Panel
        title="Always hidden"
        about="The run's own credentials. AWS, Stripe, Slack, GitHub, Anthropic and OpenAI keys. JWTs, private keys, bearer and OAuth tokens, and passwords in URLs. Card numbers, CPFs and CNPJs."
      />
      <Panel
        title="Your own patterns"
        about="A match is hidden in records, and quarantines an artifact that adds it. An approver still sees the whole call."
        actions={<SavePattern />}
      >
        <Loaded query={useRead("listRedactionPatterns", {})}>
          {({ items }) => (
            <Rows empty="There are none. Add one for each kind of token that your own systems issue.">
              {items.map((saved) => (
                <PatternRow key={saved.name} saved={saved} />
              ))}
            </Rows>
          )}
        </Loaded>
      </Panel>
      {mayTry && (
        <Panel title="Try it" about="See how a text would be recorded.">
          <Trial />
        </Panel>
      )}
    </Page>
  );
}

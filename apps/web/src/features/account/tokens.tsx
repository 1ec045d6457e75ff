import type { Token } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Input, Select } from "../../components/fields.tsx";
import { FormDialog } from "../../components/form-dialog.tsx";
import { Notice } from "../../components/notice.tsx";
import { Section } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { Ago } from "../../components/time.tsx";
import type { FormValues } from "../../lib/form-values.ts";
import { formatDate } from "../../lib/format.ts";
import { useAll, useClient } from "../../lib/queries.ts";

function TokenRow({ token }: { token: Token }): ReactNode {
  const client = useClient();
  return (
    <li className="flex items-center justify-between gap-3 border-t py-2.5">
      <div className="min-w-0">
        <p className="truncate font-medium">{token.name}</p>
        <p className="text-xs text-muted">
          Last used: {token.last_used_at ? <Ago at={token.last_used_at} /> : "never"} · Expires{" "}
          {formatDate(token.expires_at)}
        </p>
      </div>
      <FormDialog
        opener={
          <Button look="danger" aria-label={`Revoke ${token.name}`}>
            Revoke
          </Button>
        }
        title={`Revoke ${token.name}?`}
        about="Anything that uses this token stops working at once."
        verb="Revoke token"
        look="danger"
        submit={() => client.call("revokeToken", { token_id: token.id })}
      />
    </li>
  );
}

function FreshToken({ token }: { token: string }): ReactNode {
  return (
    <Notice tone="good">
      <p className="mb-2 font-medium">Copy this now. The token is not shown again.</p>
      <pre className="code-block text-ink select-all">
        {`export REMIT_URL=${location.origin}\nexport REMIT_TOKEN=${token}\nremit runs list`}
      </pre>
    </Notice>
  );
}

export function Tokens(): ReactNode {
  const client = useClient();
  const [fresh, setFresh] = useState<{ id: string; token: string }>();
  async function create(values: FormValues): Promise<void> {
    setFresh(await client.call("createToken", { name: values.text("name"), expires_in_days: values.number("days") }));
  }
  return (
    <Section title="API tokens">
      <div className="flex items-center justify-between gap-3">
        <p className="text-muted">A token lets the command line or a script act as you in this organisation.</p>
        <FormDialog
          opener={<Button>New token</Button>}
          title="New API token"
          about="It can do all that you can."
          verb="Create token"
          submit={create}
        >
          <Input label="Name" name="name" placeholder="e.g. laptop" maxLength={100} required />
          <Select label="Expires after" name="days" defaultValue={90}>
            {[7, 30, 90, 365].map((days) => (
              <option key={days} value={days}>
                {days} days
              </option>
            ))}
          </Select>
        </FormDialog>
      </div>
      <Loaded query={useAll("listTokens", {})}>
        {(tokens) => (
          <>
            {fresh && tokens.some(({ id }) => id === fresh.id) && <FreshToken token={fresh.token} />}
            {tokens.length === 0 && <Notice>You have no tokens. Create one to use the command line.</Notice>}
            <ul>
              {tokens.map((token) => (
                <TokenRow key={token.id} token={token} />
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Section>
  );
}

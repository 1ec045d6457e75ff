import { type Connection, type ConnectionType, isModelProvider } from "@remit/contracts";
import { type ReactNode, useState } from "react";
import { Input, More, Select, TextArea } from "../../components/fields.tsx";
import { AddressInput, KeyInput, SEALED } from "./model-inputs.tsx";

interface Props {
  /** Left out for a new connection. */
  current?: Connection;
}

function Address({ current, ...props }: Props & { hint: string; placeholder?: string; required?: boolean }): ReactNode {
  return <Input label="Address" name="base_url" type="url" defaultValue={current?.base_url} required {...props} />;
}

function Username({ current }: Props): ReactNode {
  const hint = "Only if the server asks for one beside the token.";
  return <Input label="User name" name="username" defaultValue={current?.settings.username} hint={hint} />;
}

function Scopes({ current, hint }: Props & { hint: string }): ReactNode {
  return <Input label="Scopes" name="scopes" defaultValue={current?.settings.scopes?.join(" ")} hint={hint} />;
}

export function PrivateKeyInput(): ReactNode {
  const hint = `All of the App's .pem file. ${SEALED}`;
  return <TextArea label="Private key" name="key" hint={hint} autoComplete="off" spellCheck={false} required />;
}

function GitHub({ current }: Props): ReactNode {
  const [way, setWay] = useState(current?.settings.app_id === undefined ? "token" : "app");
  return (
    <>
      <Select
        label="Signs in by"
        value={way}
        onChange={({ target }) => setWay(target.value)}
        hint="An App's tokens last an hour, and each is good for one repository."
      >
        <option value="token">Token</option>
        <option value="app">GitHub App</option>
      </Select>
      {way === "app" && <Input label="App ID" name="app_id" defaultValue={current?.settings.app_id} required />}
      {way === "app" ? <PrivateKeyInput /> : <KeyInput label="Token" />}
      <Address
        current={current}
        required={false}
        hint="Leave it blank for GitHub itself. GitHub Enterprise's ends in /api/v3."
      />
    </>
  );
}

function Git({ current }: Props): ReactNode {
  return (
    <>
      <Address
        current={current}
        placeholder="https://git.example.com/acme"
        hint="The token goes only to repositories under this address."
      />
      <Username current={current} />
      <KeyInput label="Token" />
    </>
  );
}

function Mcp({ current }: Props): ReactNode {
  const [auth, setAuth] = useState<string>(current?.settings.auth ?? "oauth");
  const clientId = current?.settings.client_id;
  return (
    <>
      <Address
        current={current}
        placeholder="https://tickets.example.com/mcp"
        hint="The server's Streamable HTTP endpoint."
      />
      <Select label="Signs in by" name="auth" value={auth} onChange={({ target }) => setAuth(target.value)}>
        <option value="oauth">OAuth</option>
        <option value="key">Key</option>
        <option value="none">Nothing</option>
      </Select>
      {auth === "key" && <KeyInput required={!current?.header_names.length} />}
      {auth === "oauth" && (
        <More title="Scopes, or a client of your own" open={Boolean(clientId ?? current?.settings.scopes)}>
          <Scopes current={current} hint="Leave it blank to ask for those that the server names." />
          <Input
            label="Client ID"
            name="client_id"
            defaultValue={clientId}
            hint="Leave it blank, and Remit registers itself."
          />
          <KeyInput label="Client secret" required={false} />
        </More>
      )}
    </>
  );
}

function Registry({ current }: Props): ReactNode {
  const [ecosystem, setEcosystem] = useState<string>(current?.settings.ecosystem ?? "npm");
  return (
    <>
      <Select label="Packages" name="ecosystem" value={ecosystem} onChange={({ target }) => setEcosystem(target.value)}>
        <option value="npm">npm</option>
        <option value="pypi">Python</option>
      </Select>
      <Address
        current={current}
        hint={`As ${ecosystem === "npm" ? "npm's registry" : "pip's index-url"} setting takes it. Runs can only read from it.`}
      />
      {ecosystem === "npm" && (
        <Scopes current={current} hint="Such as @acme. Leave it blank if it serves every package." />
      )}
      <Username current={current} />
      <KeyInput label="Token" required={false} />
    </>
  );
}

const FIELDS = { github: GitHub, git: Git, mcp: Mcp, registry: Registry };

/** A connection's address and credential, as its type takes them. */
export function TypeFields({ type, current }: Props & { type: ConnectionType }): ReactNode {
  if (isModelProvider(type)) {
    return (
      <>
        <KeyInput />
        <AddressInput type={type} current={current?.base_url} />
      </>
    );
  }
  const Fields = FIELDS[type];
  return <Fields current={current} />;
}

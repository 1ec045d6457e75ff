import { type Connection, type ConnectionDocument, type ConnectionType, ConnectionSettings } from "@remit/contracts";
import type { FormValues } from "../../lib/form-values.ts";

export const TYPE_NAMES: Record<ConnectionType, string> = {
  anthropic: "Anthropic, for Claude Code",
  openai: "OpenAI, for Codex",
  github: "GitHub, for repositories and pull requests",
  git: "Git, for repositories elsewhere",
  mcp: "MCP server, for tools",
  registry: "Package registry, for npm or pip",
};

/** Whether people give it a secret. OAuth fetches its own, unless its client was registered by hand. */
export function takesSecret({ settings: { auth, client_id } }: Connection): boolean {
  return auth !== "none" && (auth !== "oauth" || client_id !== undefined);
}

export function secretIn(values: FormValues): Pick<ConnectionDocument, "secret"> {
  const value = values.optional("key");
  return value ? { secret: { value } } : {};
}

/** What the fields of `TypeFields` hold, besides the secret. */
export function placeIn(values: FormValues): Pick<ConnectionDocument, "base_url"> & ConnectionSettings {
  const { auth, ecosystem } = ConnectionSettings.shape;
  return {
    base_url: values.optional("base_url"),
    username: values.optional("username"),
    app_id: values.optional("app_id"),
    auth: auth.parse(values.optional("auth")),
    client_id: values.optional("client_id"),
    scopes: values
      .optional("scopes")
      ?.split(/[\s,]+/)
      .filter(Boolean),
    ecosystem: ecosystem.parse(values.optional("ecosystem")),
  };
}

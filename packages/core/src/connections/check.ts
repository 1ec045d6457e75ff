import { type ConnectionDocument, type ConnectionType, ServerName } from "@remit/contracts";

type Member = keyof ConnectionDocument;

/** The members that mean something for each type, besides those that all have. */
const MEMBERS: Record<ConnectionType, Member[]> = {
  anthropic: ["headers", "models"],
  openai: ["headers", "models"],
  git: ["username", "untrusted"],
  github: ["app_id", "installation_id", "git_url", "webhook_secret", "untrusted"],
  mcp: ["headers", "auth", "client_id", "scopes", "untrusted", "read_only_tools"],
  registry: ["headers", "ecosystem", "username", "scopes", "untrusted"],
};

export const USUAL_ADDRESS: Partial<Record<ConnectionType, string>> = {
  anthropic: "https://api.anthropic.com",
  openai: "https://api.openai.com/v1",
  github: "https://api.github.com",
};

function mcpFault({ name, auth, client_id, scopes, secret }: ConnectionDocument): string | null {
  const named = ServerName.safeParse(name).error?.issues[0]?.message;
  if (named) return `its name is part of each tool's, and so ${named}`;
  if (auth !== "oauth" && (client_id || scopes)) return "`client_id` and `scopes` need `auth: oauth`";
  if (auth === "oauth" && secret && !client_id)
    return "with `auth: oauth` the secret is a client's, so give `client_id` too";
  return auth === "none" && secret ? "`auth: none` takes no secret" : null;
}

function registryFault({ ecosystem, scopes }: ConnectionDocument): string | null {
  if (!ecosystem) return "it needs `ecosystem: npm` or `ecosystem: pypi`";
  if (scopes && ecosystem !== "npm") return "only an npm registry has `scopes`";
  const odd = scopes?.find((scope) => !/^@[a-z0-9][\w.-]*$/i.test(scope));
  return odd === undefined ? null : `each of its \`scopes\` must look like @acme`;
}

/** What makes no sense for a connection of this type, or null. */
export function connectionFault(document: ConnectionDocument): string | null {
  const { type, base_url, app_id, installation_id } = document;
  const all: Member[] = Object.values(MEMBERS).flat();
  const stray = all.find((member) => document[member] !== undefined && !MEMBERS[type].includes(member));
  if (stray) return `\`${stray}\` has no effect on a connection of type ${type}`;
  if (!base_url && !USUAL_ADDRESS[type]) return `a connection of type ${type} needs \`base_url\``;
  if (installation_id !== undefined && app_id === undefined) return "`installation_id` needs `app_id`";
  if (document.webhook_secret && app_id === undefined) return "`webhook_secret` needs `app_id`";
  return type === "mcp" ? mcpFault(document) : type === "registry" ? registryFault(document) : null;
}

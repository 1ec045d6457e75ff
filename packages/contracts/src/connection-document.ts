import { z } from "zod";
import { DocumentVersion, HttpUrl, Name, Production, Slug } from "./primitives.ts";

export const ModelName = z.string().regex(/^[\w.:/@-]{1,200}$/, "must be a model name such as claude-sonnet-4-5");

const SECRET =
  /^(?:[\x20-\x7e]{1,4096}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\w+/=]{1,8000}-----END [A-Z ]{0,20}PRIVATE KEY-----)$/;

/** `from_env` is resolved by the CLI. The server accepts only `value`, and never reads its own environment. */
export const SecretInput = z
  .strictObject({
    from_env: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable")
      .optional(),
    value: z
      .string()
      .trim()
      .regex(SECRET, "must be one line of at most 4096 ASCII characters, or a private key in PEM")
      .optional(),
  })
  .refine((secret) => (secret.from_env === undefined) !== (secret.value === undefined), {
    error: "needs exactly one of from_env or value",
  });

const UsdPerMillion = z.number().nonnegative().max(10_000);

/** US dollars per million tokens. */
export const PriceDocument = z.strictObject({
  input: UsdPerMillion,
  output: UsdPerMillion,
  cache_read: UsdPerMillion.optional(),
  cache_write: UsdPerMillion.optional(),
  cache_write_1h: UsdPerMillion.optional(),
});
export type PriceDocument = z.infer<typeof PriceDocument>;

export const ConnectionModels = z.record(
  ModelName,
  z.strictObject({ id: ModelName.optional(), price: PriceDocument.optional() }),
);
export type ConnectionModels = z.infer<typeof ConnectionModels>;

const HeaderName = z
  .string()
  .regex(/^[A-Za-z0-9-]{1,100}$/, "must be a header name")
  .refine((name) => !/^(host|connection|upgrade|expect|keep-alive|te|transfer-encoding|content-.*)$/i.test(name), {
    error: "is a header that Remit sets itself",
  });

/** The types of connection that a model is reached by. */
export const ModelProvider = z.enum(["anthropic", "openai"]);
export type ModelProvider = z.infer<typeof ModelProvider>;

export const ConnectionType = z.enum([...ModelProvider.options, "git", "github", "mcp", "registry"]);
export type ConnectionType = z.infer<typeof ConnectionType>;

export function isModelProvider(type: ConnectionType): type is ModelProvider {
  return ModelProvider.safeParse(type).success;
}

const Word = z.string().regex(/^[\x21-\x7e]{1,500}$/, "must be ASCII with no spaces");
const AppNumber = z.int().positive();

/** What a connection has besides its address and its secrets. */
export const ConnectionSettings = z.strictObject({
  /** For git and registry: sent with the secret, as HTTP Basic. */
  username: z
    .string()
    .regex(/^[\x20-\x39\x3b-\x7e]{1,200}$/, "must be ASCII with no colon")
    .optional(),
  /** For github: the App whose private key is the secret. Without it, the secret is a token. */
  app_id: z.union([AppNumber, z.string().regex(/^[\w.]{1,100}$/)], { error: "must be the App's id" }).optional(),
  /** For github: left out, it is looked up for each repository. */
  installation_id: AppNumber.optional(),
  /** For github: where its repositories are, if that does not follow from `base_url`. */
  git_url: HttpUrl.optional(),
  /** For mcp. Left out, it is `key` if there is a secret or a header, and else `none`. */
  auth: z.enum(["key", "oauth", "none"]).optional(),
  /** For mcp with OAuth: a client that is registered already. The secret, if there is one, is then that client's. */
  client_id: Word.optional(),
  /** For mcp with OAuth: the scopes to ask for. For an npm registry: the package scopes that it serves. */
  scopes: z.array(Word).min(1).max(50).optional(),
  /** For registry. */
  ecosystem: z.enum(["npm", "pypi"]).optional(),
});
export type ConnectionSettings = z.infer<typeof ConnectionSettings>;

export const ConnectionDocument = z.strictObject({
  kind: z.literal("Connection"),
  version: DocumentVersion,
  name: Name,
  team: Slug.optional(),
  /** It belongs to whoever saves it, and only their runs can use it. */
  personal: z.boolean().optional(),
  production: Production,
  /** Outsiders can write what it gives, so a run that reads from it becomes tainted. */
  untrusted: z.boolean().optional(),
  /** For mcp: the tools that change nothing, by their server's names for them, such as `get_*`. */
  read_only_tools: z.array(Word).max(200).optional(),
  type: ConnectionType,
  base_url: HttpUrl.optional(),
  /** Left out means keep. */
  secret: SecretInput.optional(),
  /** For a GitHub App: what its events are signed with. Left out means keep. */
  webhook_secret: SecretInput.optional(),
  /** Sealed like the secret, since they often hold one. Left out means keep. */
  headers: z.record(HeaderName, z.string().regex(/^[\x20-\x7e]{1,4096}$/, "must be one line of ASCII")).optional(),
  models: ConnectionModels.optional(),
  ...ConnectionSettings.shape,
});
export type ConnectionDocument = z.infer<typeof ConnectionDocument>;

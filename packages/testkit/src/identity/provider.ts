import { generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider, { type ClientAuthMethod, type Configuration } from "oidc-provider";
import { browse, interact } from "./interaction.ts";
import { memoryAdapter } from "./memory.ts";

type Claims = Record<string, unknown>;

export interface ProviderOptions {
  /** The organisation's, from its settings. */
  redirectUri: string;
  /** Some providers' issuers end in a slash. */
  trailingSlash?: boolean;
  /** As Okta does: the ID token holds only the subject. */
  claimsOnlyAtUserinfo?: boolean;
  /** The only way in which it takes the client's secret. By default it takes both. */
  secretIn?: "client_secret_basic" | "client_secret_post";
}

/** A real OpenID provider on loopback. Its page has a field "Login" and a button "Sign in", and asks every time. */
export interface IdentityProvider {
  issuer: string;
  /** What `saveSsoDraft` takes. */
  settings: { issuer: string; client_id: string; client_secret: string };
  /** The claims of each login, which is also its subject. */
  people: Map<string, Claims>;
  /** Changes ID tokens, which are then signed again, unless `sign` is false. */
  idTokens: { change?: (claims: Claims) => Claims; sign?: boolean };
  /** Paths that answer 503. */
  down: Set<string>;
  /** Plays the browser from the authorization address on, and gives the address that it is sent back to. */
  signIn(location: string, login: string): Promise<string>;
  close(): Promise<void>;
}

const CLAIMS = "email email_verified name groups roles preferred_username oid hd hasgroups _claim_names _claim_sources";

export async function startIdentityProvider(options: ProviderOptions): Promise<IdentityProvider> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const issuer = options.trailingSlash ? `${origin}/` : origin;
  const client = { client_id: "remit", client_secret: `${randomBytes(16).toString("hex")}~+/=` };
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const people = new Map<string, Claims>();
  const idTokens: IdentityProvider["idTokens"] = {};
  const down = new Set<string>();
  const methods: ClientAuthMethod[] = options.secretIn
    ? [options.secretIn]
    : ["client_secret_basic", "client_secret_post"];
  const configuration: Configuration = {
    adapter: memoryAdapter(),
    clients: [{ ...client, redirect_uris: [options.redirectUri], token_endpoint_auth_method: methods[0] }],
    clientAuthMethods: methods,
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomBytes(16).toString("hex")] },
    pkce: { required: () => true },
    claims: { openid: ["sub"], email: [], profile: CLAIMS.split(" ") },
    conformIdTokenClaims: options.claimsOnlyAtUserinfo ?? false,
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ ...people.get(sub), sub }) }),
  };
  const provider = new Provider(issuer, configuration);

  provider.use(async (context, next) => {
    await next();
    const body = context.body as { id_token?: string } | undefined;
    if (!idTokens.change || !body?.id_token) return;
    const [header, payload = "", signature] = body.id_token.split(".");
    const claims = idTokens.change(JSON.parse(Buffer.from(payload, "base64url").toString()) as Claims);
    const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
    body.id_token = `${signed}.${idTokens.sign === false ? signature : sign("sha256", Buffer.from(signed), privateKey).toString("base64url")}`;
  });
  const serve = provider.callback();
  server.on("request", (request, response) => {
    const { pathname } = new URL(request.url ?? "", origin);
    // It forgets who signed in last, so that one browser can be several people.
    request.headers.cookie = request.headers.cookie?.replaceAll(/_session[\w.]*=[^;]*/g, "");
    if (down.has(pathname)) response.writeHead(503).end();
    else if (pathname.startsWith("/interaction/"))
      interact(provider, request, response).catch(() => response.writeHead(400).end());
    else void serve(request, response);
  });

  return {
    issuer,
    settings: { issuer, ...client },
    people,
    idTokens,
    down,
    signIn: (location, login) => browse(origin, location, login),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

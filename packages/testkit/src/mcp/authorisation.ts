import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider, { type ClientMetadata } from "oidc-provider";
import { browse, interact } from "../identity/interaction.ts";
import { memoryAdapter } from "../identity/memory.ts";

/** A real OAuth server on loopback. It demands PKCE, and a refresh token's second use ends its grant. */
export interface AuthorisationServer {
  issuer: string;
  /** How long the next access tokens last. */
  seconds: number;
  /** Every token and client secret that it has given out. */
  issued: string[];
  /** The `grant_type` of each request that got a token. */
  granted: string[];
  /** Changes what it says of itself. */
  metadata: Record<string, unknown>;
  /** Awaited before each request for a token is served. */
  beforeToken: (() => Promise<unknown>) | null;
  admits(token: string | undefined, resource: string): Promise<boolean>;
  /** Ends every access token, or every refresh token, early. */
  withdraw(kind: "AccessToken" | "RefreshToken"): Promise<void>;
  /** Plays the browser from the authorization address on, and gives the query that it is sent back with. */
  consent(location: string, login?: string): Promise<Record<string, string> & { state: string }>;
  close(): Promise<void>;
}

const SECRETS = ["access_token", "refresh_token", "client_secret"];

/** Given `clients`, it lets no others register. */
export async function startAuthorisationServer(clients?: ClientMetadata[]): Promise<AuthorisationServer> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider: Provider = new Provider(issuer, {
    adapter: memoryAdapter(),
    clients,
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomBytes(16).toString("hex")] },
    scopes: ["openid", "offline_access", "tickets"],
    pkce: { required: () => true },
    rotateRefreshToken: true,
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: !clients },
      revocation: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ scope: "tickets", audience }),
      },
    },
    ttl: { AccessToken: () => self.seconds, RefreshToken: 3600, Grant: 3600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  });
  const self: AuthorisationServer = {
    issuer,
    seconds: 600,
    issued: [],
    granted: [],
    metadata: {},
    beforeToken: null,
    admits: async (token, resource) => (await provider.AccessToken.find(token ?? ""))?.aud === resource,
    async withdraw(kind) {
      for (const token of self.issued) {
        await (
          await (kind === "AccessToken" ? provider.AccessToken.find(token) : provider.RefreshToken.find(token))
        )?.destroy();
      }
    },
    async consent(location, login = "someone") {
      return { state: "", ...Object.fromEntries(new URL(await browse(issuer, location, login)).searchParams) };
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };

  provider.on("grant.success", ({ oidc }) => void self.granted.push(String(oidc.params?.grant_type)));
  provider.use(async (context, next) => {
    if (context.path === "/token") await self.beforeToken?.();
    await next();
    const body = (context.body ?? {}) as Record<string, string | undefined>;
    self.issued.push(...SECRETS.flatMap((name) => body[name] ?? []));
    if (body.token_endpoint) Object.assign(body, self.metadata);
  });
  const serve = provider.callback();
  server.on("request", (request, response) => {
    if (!request.url?.startsWith("/interaction/")) void serve(request, response);
    else interact(provider, request, response).catch(() => response.writeHead(400).end());
  });
  return self;
}

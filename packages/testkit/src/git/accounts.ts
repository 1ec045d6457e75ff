import { createPublicKey, generateKeyPairSync, randomBytes, verify } from "node:crypto";

export type Permissions = Record<string, "read" | "write">;

/** A token, and what it reaches. */
export interface Grant {
  token: string;
  /** As `owner/name`. */
  repositories: string[];
  permissions: Permissions;
  /** Set if an App asked for it. */
  appId?: number;
  revoked: boolean;
}

/** An App with its one installation. */
export interface App {
  id: number;
  installationId: number;
  slug: string;
  /** The account that registered it. */
  owner: string;
  privateKey: string;
  repositories: string[];
  permissions: Permissions;
  events: string[];
  webhook: { url: string; secret: string };
}

export const MAY_PUBLISH: Permissions = { contents: "write", pull_requests: "write" };

export function allows(held: Permissions, scope: string, level: string): boolean {
  return held[scope] === "write" || held[scope] === level;
}

/** Shaped like no provider's token, so that only exact matching can hide it. */
export function newGrant(repositories: string[], permissions: Permissions, appId?: number): Grant {
  return { token: `git${randomBytes(18).toString("hex")}`, repositories, permissions, appId, revoked: false };
}

export function newApp(number: number, repositories: string[], permissions: Permissions): App {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  // GitHub hands out PKCS #1.
  const pem = privateKey.export({ type: "pkcs1", format: "pem" }).toString();
  return {
    id: 1000 + number,
    installationId: 5000 + number,
    slug: `example-${number}`,
    owner: repositories[0]?.split("/")[0] ?? "example",
    privateKey: pem,
    repositories,
    permissions,
    events: [],
    webhook: { url: "", secret: randomBytes(20).toString("hex") },
  };
}

function decoded(part: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(Buffer.from(part, "base64url").toString()) as object) };
  } catch {
    return {};
  }
}

/** The App that signed a JSON Web Token, by GitHub's rules: RS256, and an expiry within ten minutes. */
export function signerOf(apps: readonly App[], jwt: string): App | undefined {
  const [header = "", claims = "", signature = ""] = jwt.split(".");
  const { iss, iat, exp } = decoded(claims);
  const app = apps.find(({ id }) => String(id) === String(iss));
  const now = Date.now() / 1000;
  const timely = Number(iat) <= now && Number(exp) > now && Number(exp) <= now + 600;
  if (!app || !timely || decoded(header).alg !== "RS256") return undefined;
  const signed = Buffer.from(`${header}.${claims}`);
  return verify("sha256", signed, createPublicKey(app.privateKey), Buffer.from(signature, "base64url"))
    ? app
    : undefined;
}

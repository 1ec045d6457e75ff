import { resolve } from "node:path";
import { USUAL_DATA } from "../../bootstrap/places.js";
import type { Environment } from "../local/data-folder.ts";
import { usualSandbox } from "../local/needs.ts";
import { loopbackUrl, readOrigin, readPort } from "../settings.ts";

/** One Remit on this machine. */
export interface Install {
  dataDir: string;
  port: number;
  publicUrl: string;
  /** The operator's own servers. Where one is left out, a private one is started. */
  databaseUrl?: string;
  redisUrl?: string;
}

const SYSTEM = ["PATH", "HOME", "TMPDIR", "TZ", "LANG", "LD_LIBRARY_PATH", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];
/** A server starts in another folder, so a relative path is resolved here. */
const IS_PATH = /^REMIT_\w+_(DIR|CA|FILE)$/;

function readUrl(name: string, protocol: RegExp, example: string): string | undefined {
  const setting = process.env[name]?.trim();
  if (!setting) return undefined;
  if (protocol.test(URL.parse(setting)?.protocol ?? "")) return setting;
  throw new Error(`${name} is not an address such as ${example}. Correct it, or unset it to get a private server.`);
}

export function readInstall(): Install {
  const port = readPort();
  return {
    dataDir: resolve(process.env.REMIT_DATA_DIR || USUAL_DATA),
    port,
    publicUrl: readOrigin("REMIT_PUBLIC_URL") ?? loopbackUrl(port),
    databaseUrl: readUrl("DATABASE_URL", /^postgres(ql)?:$/, "postgres://db.example.com/remit"),
    redisUrl: readUrl("REDIS_URL", /^rediss?:$/, "redis://cache.example.com"),
  };
}

/** Built from a list, so that DATABASE_URL and whatever else the operator's shell holds never reach a server. */
export function baseEnvironment({ dataDir, port, publicUrl }: Install, settings: string[]): Environment {
  const inherited = [...SYSTEM, ...settings].flatMap((name) => {
    const value = process.env[name];
    return value ? [[name, IS_PATH.test(name) ? resolve(value) : value]] : [];
  });
  return {
    ...(Object.fromEntries(inherited) as Environment),
    REMIT_SANDBOX: process.env.REMIT_SANDBOX || usualSandbox(),
    REMIT_DATA_DIR: dataDir,
    REMIT_PORT: String(port),
    REMIT_PUBLIC_URL: publicUrl,
  };
}

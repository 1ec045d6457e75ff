import { join, resolve } from "node:path";
import { CHECKOUT } from "../../bootstrap/places.js";
import { SECRET_SETTINGS } from "../../bootstrap/run.js";
import type { Environment } from "../local/data-folder.ts";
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
const PASSED_ON = [
  "REMIT_EGRESS_ALLOW",
  "REMIT_EGRESS_PROXY",
  "REMIT_EGRESS_PROXY_BYPASS",
  "REMIT_EGRESS_PROXY_CONNECT",
  "REMIT_SANDBOX_EGRESS_ALLOW",
  "REMIT_TOOLCHAINS",
  "REMIT_SETUP_CACHE_MB",
  "REMIT_KEY_CACHE_SECONDS",
  "REMIT_VAULT_ADDR",
  "REMIT_VAULT_MOUNT",
  "REMIT_VAULT_KEY",
  "REMIT_VAULT_NAMESPACE",
  "REMIT_LOG_LEVEL",
  "REMIT_MODEL_ATTEMPTS",
  "REMIT_BWRAP",
  "REMIT_FACADE_ALLOW",
  "REMIT_MAX_RUNS",
  "REMIT_SPARE_RUNS",
  "REMIT_ORG_MAX_RUNS",
  "REMIT_ORG_REQUESTS_PER_MINUTE",
  "REMIT_ORG_STORAGE_MB",
  "REMIT_LEASE_SECONDS",
  "REMIT_SELF_CHECK_HOURS",
  "REMIT_SANDBOX_MEMORY_MB",
  "REMIT_SANDBOX_PROCESSES",
  "REMIT_SMTP_URL",
  "REMIT_MAIL_FROM",
  "REMIT_RETRY_SECONDS",
  "REMIT_WEBHOOK_TIMEOUT_SECONDS",
  "REMIT_SIGN_UP",
  "REMIT_CREATE_ORGS",
  "REMIT_PROXY_HOPS",
  "REMIT_DNS_SERVERS",
];
/** A server starts in another folder, so a relative path is resolved here. */
const PATHS = ["REMIT_HARNESS_DIR", "REMIT_EGRESS_CA", "REMIT_VAULT_CA", "REMIT_VAULT_TOKEN_FILE"];

function readUrl(name: string, protocol: RegExp, example: string): string | undefined {
  const setting = process.env[name]?.trim();
  if (!setting) return undefined;
  if (protocol.test(URL.parse(setting)?.protocol ?? "")) return setting;
  throw new Error(`${name} is not an address such as ${example}. Correct it, or unset it to get a private server.`);
}

export function readInstall(): Install {
  const port = readPort();
  return {
    dataDir: resolve(process.env.REMIT_DATA_DIR || join(CHECKOUT, ".remit-data")),
    port,
    publicUrl: readOrigin("REMIT_PUBLIC_URL") ?? loopbackUrl(port),
    databaseUrl: readUrl("DATABASE_URL", /^postgres(ql)?:$/, "postgres://db.example.com/remit"),
    redisUrl: readUrl("REDIS_URL", /^rediss?:$/, "redis://cache.example.com"),
  };
}

/** Built from a list, so that DATABASE_URL and whatever else the operator's shell holds never reach a server. */
export function baseEnvironment({ dataDir, port, publicUrl }: Install): Environment {
  const inherited = [...SYSTEM, ...PASSED_ON, ...SECRET_SETTINGS, ...PATHS].flatMap((name) => {
    const value = process.env[name];
    return value ? [[name, PATHS.includes(name) ? resolve(value) : value]] : [];
  });
  return {
    ...(Object.fromEntries(inherited) as Environment),
    REMIT_DATA_DIR: dataDir,
    REMIT_PORT: String(port),
    REMIT_PUBLIC_URL: publicUrl,
  };
}

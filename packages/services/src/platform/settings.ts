import { resolve } from "node:path";
import { unescape } from "node:querystring";
import type { OrgLimits } from "@remit/contracts";
import type { KubernetesSettings } from "@remit/sandbox/options";
import { z } from "zod";
import { AdvisoryEnvironment, type AdvisorySettings, advisorySettingsOf } from "../advisories/settings.ts";
import {
  OperatingEnvironment,
  operatingSecrets,
  type OperatingSettings,
  operatingSettingsOf,
  TraceEnvironment,
  isForOthers,
} from "../operating/settings.ts";
import type { RootSources } from "../secrets/sources.ts";
import { S3Environment, type S3Settings, s3SettingsOf } from "../storage/settings.ts";
import { EgressEnvironment, type EgressSettings, egressSettingsOf } from "./egress-settings.ts";
import { SandboxEnvironment, type SandboxSettings, sandboxSettingsOf } from "./sandbox-settings.ts";
import { KubernetesEnvironment, kubernetesSettingsOf } from "./kubernetes-settings.ts";
import { limit, List, whole } from "./setting-types.ts";
import { GatewayEnvironment, type GatewaySettings, gatewaySettingsOf } from "./gateway-settings.ts";
import { refuseMisspelt } from "./misspelt.ts";
import { KeyEnvironment, rootSourcesOf } from "./key-settings.ts";
import { PeopleEnvironment, type PeopleSettings, peopleSettingsOf } from "./people-settings.ts";
import { SendingEnvironment, type SendingSettings, sendingSettingsOf } from "./sending-settings.ts";

const Required = z.string({ error: "is not set. `remit up` sets it for each server" });
const WebAddress = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// address" });

const Environment = z.object({
  REMIT_DATA_DIR: Required,
  REMIT_PORT: whole(1, 65_535).default(4700),
  REMIT_PUBLIC_URL: WebAddress.optional(),
  REMIT_APP_DATABASE_URL: Required,
  REMIT_AUTH_DATABASE_URL: z.string().optional(),
  REDIS_URL: Required,

  ...EgressEnvironment.shape,
  ...GatewayEnvironment.shape,
  ...SandboxEnvironment.shape,
  ...AdvisoryEnvironment.shape,
  ...KubernetesEnvironment.shape,
  REMIT_SETUP_CACHE_MB: whole(0, 1_048_576).default(10_240),
  ...KeyEnvironment.shape,
  ...S3Environment.shape,
  ...OperatingEnvironment.shape,
  ...TraceEnvironment.shape,
  REMIT_KEY_CACHE_SECONDS: whole(0, 86_400).default(300),
  REMIT_SAMPLE_DIR: z.string().optional(),
  REMIT_LOG_LEVEL: z
    .enum(["debug", "info", "warn", "error", "silent"], { error: "must be debug, info, warn, error or silent" })
    .default("info"),
  REMIT_MODEL_ATTEMPTS: whole(1, 100).default(7),
  REMIT_FACADE_ALLOW: List,
  REMIT_MAX_RUNS: whole(1, 1000).default(8),
  REMIT_SPARE_RUNS: whole(0, 1000).optional(),
  REMIT_ORG_MAX_RUNS: limit(null),
  REMIT_ORG_REQUESTS_PER_MINUTE: limit(30_000),
  REMIT_ORG_STORAGE_MB: limit(null),
  REMIT_LEASE_SECONDS: whole(2, 600).default(15),
  REMIT_SELF_CHECK_HOURS: whole(1, 8760).default(24),
  ...SendingEnvironment.shape,
  ...PeopleEnvironment.shape,
});

const SET_BY_LAUNCHER = ["REMIT_APP_DATABASE_URL", "REMIT_AUTH_DATABASE_URL", "REDIS_URL", "REMIT_SAMPLE_DIR"];

/** What the launcher passes on from the operator's shell. */
export const OPERATOR_SETTINGS = Object.keys(Environment.shape).filter((name) => !SET_BY_LAUNCHER.includes(name));

export interface Settings
  extends RootSources, EgressSettings, SandboxSettings, OperatingSettings, SendingSettings, PeopleSettings {
  dataDir: string;
  port: number;
  /** An origin, with no path. */
  publicUrl: string;
  appDatabaseUrl: string;
  authDatabaseUrl: string | undefined;
  redisUrl: string;

  gateway: GatewaySettings;
  kubernetes: KubernetesSettings | undefined;
  /** For each organisation. With 0 nothing is kept. */
  setupCacheMb: number;
  /** How long a process keeps a data key unwrapped. */
  keyCacheSeconds: number;
  /** Without it, uploads and artifacts are in the data folder. */
  s3: S3Settings | undefined;
  sampleDir: string | undefined;
  logLevel: string;
  /** How many model calls may fail in a row before the run does. */
  modelAttempts: number;
  /** What the operator has added to the facade's allow-list, as `kind:name` or `dialect:kind:name`. */
  facadeAllow: string[];
  /** For each worker. */
  maxRuns: number;
  /** Each worker's further places, which only an organisation with no live run can take. */
  spareRuns: number;
  /** For an organisation that the operator has given none of its own. */
  orgLimits: OrgLimits;
  leaseSeconds: number;
  /** From the end of an organisation's self-check to its next. */
  selfCheckHours: number;

  advisories: AdvisorySettings;
}

export function checkSettingNames(environment: Record<string, string | undefined>): void {
  refuseMisspelt(environment, Object.keys(Environment.shape));
}

export function readSettings(environment: Record<string, string | undefined>): Settings {
  checkSettingNames(environment);
  const given = Object.entries(environment).filter(([name, value]) => value && !isForOthers(name, environment));
  const parsed = Environment.safeParse(Object.fromEntries(given));
  if (!parsed.success) {
    throw new Error(parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`).join(" "));
  }
  const env = parsed.data;
  const gateway = gatewaySettingsOf(env);
  const publicUrl = new URL(env.REMIT_PUBLIC_URL ?? `http://127.0.0.1:${env.REMIT_PORT}`);
  return {
    dataDir: resolve(env.REMIT_DATA_DIR),
    port: env.REMIT_PORT,
    publicUrl: publicUrl.origin,
    appDatabaseUrl: env.REMIT_APP_DATABASE_URL,
    authDatabaseUrl: env.REMIT_AUTH_DATABASE_URL,
    redisUrl: env.REDIS_URL,
    ...egressSettingsOf(env),
    gateway,
    kubernetes: kubernetesSettingsOf(env, gateway),
    ...sandboxSettingsOf(env),
    setupCacheMb: env.REMIT_SETUP_CACHE_MB,
    ...rootSourcesOf(env),
    keyCacheSeconds: env.REMIT_KEY_CACHE_SECONDS,
    ...operatingSettingsOf(env),
    s3: s3SettingsOf(env),
    sampleDir: env.REMIT_SAMPLE_DIR,
    logLevel: env.REMIT_LOG_LEVEL,
    modelAttempts: env.REMIT_MODEL_ATTEMPTS,
    facadeAllow: env.REMIT_FACADE_ALLOW,
    maxRuns: env.REMIT_MAX_RUNS,
    spareRuns: env.REMIT_SPARE_RUNS ?? Math.ceil(env.REMIT_MAX_RUNS / 4),
    orgLimits: {
      concurrent_runs: env.REMIT_ORG_MAX_RUNS,
      requests_per_minute: env.REMIT_ORG_REQUESTS_PER_MINUTE,
      storage_mb: env.REMIT_ORG_STORAGE_MB,
    },
    leaseSeconds: env.REMIT_LEASE_SECONDS,
    selfCheckHours: env.REMIT_SELF_CHECK_HOURS,
    ...sendingSettingsOf(env, publicUrl),
    ...peopleSettingsOf(env),
    advisories: advisorySettingsOf(env),
  };
}

/** What the settings hold that no log may. */
export function secretsIn(settings: Settings): string[] {
  const { rootKeys, transit, egressProxy, s3 } = settings;
  const password = egressProxy && URL.parse(egressProxy.url)?.password;
  return [
    ...rootKeys,
    transit?.token,
    s3?.secret,
    ...operatingSecrets(settings),
    password && unescape(password),
  ].flatMap((secret) => secret || []);
}

/** The origins from which a browser may write. On loopback, people type either name. */
export function trustedOrigins({ publicUrl }: Settings): string[] {
  return [...new Set([publicUrl, publicUrl.replace("//127.0.0.1", "//localhost")])];
}

import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import type { SandboxNetwork } from "@remit/contracts";
import { writeOwnFile } from "./files.ts";

type Variables = Record<string, string>;

const BUNDLE_VARIABLES = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "PIP_CERT"];

/** Each would ask a public host something that no command needs, and fill the ledger with refusals. */
const QUIET = {
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  pnpm_config_update_notifier: "false",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
};

function proxyVariables(proxyUrl: string, direct: string[]): Variables {
  const values = { http_proxy: proxyUrl, https_proxy: proxyUrl, no_proxy: direct.join(",") };
  const upper = Object.entries(values).map(([name, value]) => [name.toUpperCase(), value] as const);
  return { ...values, ...Object.fromEntries(upper), NODE_USE_ENV_PROXY: "1" };
}

/** A sandbox has none of the host's /etc/ssl. Node adds to its own list, and reads the file each time that it starts. */
function trustVariables({ authorities }: SandboxNetwork): Variables {
  const bundle = writeOwnFile("authorities.pem", [...rootCertificates, ...authorities]);
  return {
    ...Object.fromEntries(BUNDLE_VARIABLES.map((name) => [name, bundle])),
    ...(authorities.length > 0 && { NODE_EXTRA_CA_CERTS: writeOwnFile("private-authorities.pem", authorities) }),
  };
}

/**
 * Programs are given each registry's real address, so that is what their lock files name. npm's are the user's settings,
 * which a repository's own .npmrc overrides, and which setup may have added to.
 */
function useRegistries({ registries }: SandboxNetwork): Variables {
  const lines = registries
    .filter(({ ecosystem }) => ecosystem === "npm")
    .flatMap(({ url, scopes }) => (scopes[0] ? scopes.map((scope) => `${scope}:registry=${url}`) : `registry=${url}`));
  const npmrc = join(homedir(), ".npmrc");
  if (lines.length > 0 && !existsSync(npmrc)) writeFileSync(npmrc, `${lines.join("\n")}\n`);
  const index = registries.find(({ ecosystem }) => ecosystem === "pypi")?.url;
  return index ? { PIP_INDEX_URL: index } : {};
}

/** What makes ordinary programs use the proxy, with no settings of their own. */
export function networkEnvironment(network: SandboxNetwork, proxyUrl: string, direct: string[]): Variables {
  return {
    ...proxyVariables(proxyUrl, direct),
    ...trustVariables(network),
    ...useRegistries(network),
    ...QUIET,
    // Node's own folder is read-only.
    npm_config_prefix: join(homedir(), ".local"),
    BASH_ENV: join(import.meta.dirname, "refusals.sh"),
  };
}

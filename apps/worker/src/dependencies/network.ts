// oxlint-disable-next-line no-restricted-imports -- Only its list of authorities.
import { getCACertificates, rootCertificates } from "node:tls";
import type { RunSpec, SandboxNetwork } from "@remit/contracts";
import { endpointOf, hostsNamed } from "@remit/core";
import { trustedAuthorities } from "@remit/egress";
import type { Settings } from "@remit/services";
import { indexOf, registriesOf } from "@remit/services/dependencies";

const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

const authoritiesBySettings = new WeakMap<Settings, string[]>();

/** What the control plane trusts beyond the list that the sandbox's Node has too. */
function privateAuthorities(settings: Settings): string[] {
  let found = authoritiesBySettings.get(settings);
  if (!found) {
    const bare = (pem: string): string => pem.replace(/\s/g, "");
    const usual = new Set(rootCertificates.map(bare));
    found = (trustedAuthorities(settings.egressCa) ?? getCACertificates()).filter((pem) => !usual.has(bare(pem)));
    authoritiesBySettings.set(settings, found);
  }
  return found;
}

export async function networkFor(settings: Settings, spec: RunSpec): Promise<SandboxNetwork> {
  const bound = spec.tier === "trusted" ? registriesOf(spec) : [];
  const indexes = bound.map(indexOf);
  const hostsOf = (urls: URL[]): string[] => [...new Set(urls.map((url) => endpointOf(url).host))];
  const network: SandboxNetwork = {
    registries: bound.map((registry) => {
      const { ecosystem = "npm", scopes = [] } = registry.settings;
      return { ecosystem, scopes, url: indexOf(registry).href };
    }),
    authorities: privateAuthorities(settings),
    loopback: [...hostsNamed(spec), ...hostsOf(indexes)].some((host) => LOOPBACK.includes(host)),
  };
  const secure = hostsOf(indexes.filter(({ protocol }) => protocol === "https:"));
  if (secure.length === 0) return network;
  // Most runs have no registry, and a worker starts sooner without the library.
  const { certifyHosts } = await import("./certificate.ts");
  const { authority, ...certificate } = await certifyHosts(secure);
  return { ...network, certificate, authorities: [...network.authorities, authority] };
}

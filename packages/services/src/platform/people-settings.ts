import { DomainName } from "@remit/contracts";
import { z } from "zod";
import { List, whole } from "./setting-types.ts";

export const PeopleEnvironment = z.object({
  REMIT_SIGN_UP: List.pipe(
    z.array(
      z.union([z.literal(["invited", "anyone"]), DomainName], {
        error: "must be invited, anyone, or a list of e-mail domains",
      }),
    ),
  ),
  REMIT_CREATE_ORGS: z
    .enum(["operator", "owners", "anyone"], { error: "must be operator, owners or anyone" })
    .default("owners"),
  REMIT_PROXY_HOPS: whole(0, 10).default(0),
  REMIT_DNS_SERVERS: List,
});

export interface PeopleSettings {
  /** Who may make an account with no invitation: `anyone`, or those in these domains. It needs mail. */
  signUp: string[];
  createOrgs: "operator" | "owners" | "anyone";
  /** How many of the operator's proxies add to X-Forwarded-For. With none, no caller's address is believed. */
  proxyHops: number;
  /** For verifying domains, in place of the system's. */
  dnsServers: string[];
}

export function peopleSettingsOf(env: z.infer<typeof PeopleEnvironment>): PeopleSettings {
  return {
    signUp: env.REMIT_SIGN_UP.filter((entry) => entry !== "invited"),
    createOrgs: env.REMIT_CREATE_ORGS,
    proxyHops: env.REMIT_PROXY_HOPS,
    dnsServers: env.REMIT_DNS_SERVERS,
  };
}

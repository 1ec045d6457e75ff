import { eventGroup, HIDDEN_IN_URL, WEBHOOK_EVENTS, type WebhookDocument } from "@remit/contracts";
import { closest, type Fault } from "./explain.ts";

const KNOWN = [...WEBHOOK_EVENTS, ...new Set(WEBHOOK_EVENTS.map(eventGroup)), "*"];
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

function eventFault(name: string): string | undefined {
  if (KNOWN.includes(name)) return undefined;
  const shown = /^[\w.*-]{1,40}$/.test(name) ? ` "${name}"` : "";
  const siblings = WEBHOOK_EVENTS.filter((type) => eventGroup(type) === eventGroup(name));
  if (KNOWN.includes(`${name}.*`)) return `unknown event${shown}; did you mean "${name}.*"?`;
  const guess = closest(name, KNOWN.slice(0, -1));
  const rest = siblings.length > 0 ? `that group has ${siblings.join(", ")}` : "`remit webhooks events` lists them";
  return `unknown event${shown}; ${guess ? `did you mean "${guess}"?` : rest}`;
}

function addressFault(address: string): string | undefined {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.hash) {
    return "must be an https:// address with no user name, password or fragment";
  }
  return address.includes(HIDDEN_IN_URL) ? "has a hidden part; give the whole address, or leave it out" : undefined;
}

export const SIGNING_SECRET_RULE = "must be whsec_ and then 24 to 64 random bytes in base64";

/** As Standard Webhooks spells one. */
export function isSigningSecret(secret: string): boolean {
  const encoded = secret.slice("whsec_".length);
  const bytes = BASE64.test(encoded) ? atob(encoded) : "";
  return bytes.length >= 24 && bytes.length <= 64 && secret === `whsec_${btoa(bytes)}`;
}

export function signingSecretFault(secret: string): string | undefined {
  return isSigningSecret(secret) ? undefined : `${SIGNING_SECRET_RULE}; leave it out to have one generated`;
}

/** What is wrong with an endpoint's document, beyond its shape. No message quotes an address or a secret. */
export function webhookFaults({ format, url, secret, events }: WebhookDocument): Fault[] {
  const address = typeof url === "string" ? url : url?.value;
  const isSlack = format === "slack";
  const faults = {
    url:
      isSlack && url !== undefined
        ? "is not for format: slack; give the incoming webhook's address as the secret"
        : address !== undefined && addressFault(address),
    secret: secret?.value !== undefined && (isSlack ? addressFault : signingSecretFault)(secret.value),
  };
  return [
    ...Object.entries(faults).flatMap(([key, fault]) => (fault ? [{ path: [key], message: `${key} ${fault}` }] : [])),
    ...events.flatMap((name, at) => {
      const message = eventFault(name);
      return message ? [{ path: ["events", at], message }] : [];
    }),
  ];
}

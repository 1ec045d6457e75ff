import { appPermissions } from "@remit/contracts";
import { z } from "zod";
import type { Findings } from "../connections/probe.ts";
import type { GitHub } from "../repositories/github.ts";
import { APP_EVENTS } from "./manifest.ts";

const Granted = z.object({ permissions: z.record(z.string(), z.string()), events: z.array(z.string()) });
const Installations = z.array(
  Granted.extend({ account: z.object({ login: z.string().max(100).optional() }).nullish() }),
);
const MOST_NAMED = 10;

function lackOf({ permissions, events }: z.infer<typeof Granted>): string {
  const scopes = Object.entries(appPermissions(true))
    .filter(([scope, level]) => permissions[scope] !== "write" && permissions[scope] !== level)
    .map(([scope, level]) => `the permission ${scope}: ${level}`);
  const unheard = APP_EVENTS.filter((event) => !events.includes(event)).map((event) => `the event ${event}`);
  return [...scopes, ...unheard].join(", ");
}

/** What an App needs for triggers, beyond what fetching does. */
export async function tryEvents(api: GitHub, webhookUrl: string, found: Findings): Promise<void> {
  const lacking = lackOf(await api("GET /app", {}, Granted));
  if (lacking) found.problem ??= `For triggers the App lacks ${lacking}. Add them in its settings at GitHub.`;

  const { url } = await api("GET /app/hook/config", {}, z.object({ url: z.string().optional() }));
  if (url === webhookUrl) found.established.push(`GitHub sends the App's events to ${webhookUrl}.`);
  else found.not_established.push(`That its events come here: the App's webhook address is not ${webhookUrl}.`);

  const installations = await api("GET /app/installations", { per_page: MOST_NAMED }, Installations);
  if (installations.length === 0) found.problem ??= "The App is not installed on any account. Install it at GitHub.";
  for (const installation of installations) {
    const [account, short] = [installation.account?.login ?? "an enterprise", lackOf(installation)];
    if (short) found.problem ??= `The installation on ${account} lacks ${short}. Accept the App's request at GitHub.`;
    else found.established.push(`The App is installed on ${account}, with all that triggers need.`);
  }
  found.not_established.push("That GitHub has the same webhook secret, which only an event can show.");
}

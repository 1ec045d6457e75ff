import { randomUUID } from "node:crypto";
import type { Findings, Probe, Trial } from "../connections/probe.ts";
import { accessTo, indexOf, rootOf } from "./registries.ts";

const isRefusal = (status: number): boolean => status === 401 || status === 403;
const isServed = (status: number): boolean => status >= 200 && status < 300;

async function statusOf({ egress, signal }: Trial, url: URL, headers: Record<string, string>): Promise<number> {
  const done = new AbortController();
  try {
    return (await egress.request({ url, method: "GET", headers, signal: AbortSignal.any([signal, done.signal]) }))
      .status;
  } finally {
    // An index of every package can be very long, and its status says enough.
    done.abort();
  }
}

/**
 * Asks for a package that cannot exist, and for one page that most registries have, each with the credential and
 * without. Only a difference between the two shows that the credential counts for anything.
 */
export const probeRegistry: Probe = async (trial): Promise<Findings> => {
  const registry = { base_url: trial.row.baseUrl, settings: trial.row.settings };
  const { ecosystem, scopes } = registry.settings;
  const { headers } = accessTo(registry, trial.credential);
  const index = indexOf(registry);
  const absent = `remit-test-${randomUUID()}`;
  const paths = ecosystem === "npm" ? [scopes ? `${scopes[0]}%2f${absent}` : absent, "-/whoami"] : [`${absent}/`, ""];

  const established: string[] = [];
  const not_established = ["That it has any particular package, or that it serves files with no redirect."];
  if (ecosystem === "pypi" && index.href === rootOf(registry).href) {
    not_established.push(
      `That its files are under ${index.pathname}. If they are beside it, give the folder above as its address.`,
    );
  }
  const findings = (problem: string | null): Findings => ({ established, not_established, problem });
  const hasCredential = Object.keys(headers).length > 0;

  for (const path of paths) {
    const url = new URL(path, index);
    const status = await statusOf(trial, url, headers);
    if (path === paths[0]) {
      established.push(`${url.host} can be reached${url.protocol === "https:" ? ", with a trusted certificate" : ""}.`);
    }
    // A token that only reads packages may well be refused the second page.
    if (status === 401 ? hasCredential || path === paths[0] : status === 403 && path === paths[0]) {
      const fix = hasCredential ? "Check the secret, and `username`." : "Give the connection a secret.";
      return findings(`The registry refused ${hasCredential ? "the credential" : "the request"} (${status}). ${fix}`);
    }
    const answered = isServed(status) || status === 404;
    if (!answered && path === paths[0]) return findings(`The registry answered ${status}. Check its address.`);
    if (hasCredential && answered && isRefusal(await statusOf(trial, url, {}))) {
      established.push("It takes the credential, and refuses the same request without it.");
      not_established.push("That the credential can only read. Remit sends it with GET and HEAD alone.");
      return findings(null);
    }
  }
  not_established.unshift(
    hasCredential
      ? "That the credential is valid, or that this is a registry: it answered the same without it."
      : "That this is a registry: it was only asked for a package that does not exist.",
  );
  return findings(null);
};

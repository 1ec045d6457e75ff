import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../platform/settings.ts";
import { authorityExpiry } from "../secrets/authority.ts";
import { keyPath } from "../secrets/key-files.ts";
import { readKeys, readSigningSecrets } from "../secrets/keys.ts";
import { openRoots } from "../secrets/roots.ts";
import { probeRoot } from "../secrets/rotation/probe.ts";
import { readState } from "../secrets/state.ts";
import { failed, ok, some, type Verdict } from "./finding.ts";

const DAY_MS = 86_400_000;
const LEAST_DAYS = 7;

export async function keysVerdict(settings: Settings): Promise<Verdict> {
  const { dataDir } = settings;
  readKeys(dataDir);
  readSigningSecrets(dataDir);
  const open = readdirSync(keyPath(dataDir)).filter(
    (name) => (statSync(join(keyPath(dataDir), name)).mode & 0o007) !== 0,
  );
  if (open.length > 0)
    return failed(`Every account may use ${some(open)}.`, `Run \`chmod -R o= ${keyPath(dataDir)}\`.`);

  const { root, rewrapping, resealingSince } = readState(dataDir);
  const roots = openRoots(settings);
  await probeRoot(roots, root).finally(() => roots.close());
  if (rewrapping || resealingSince)
    return failed("A rotation has not finished.", "`remit admin keys status` says what to run.");
  const place = { file: "a file", environment: "the environment", vault: "Vault" }[roots.sourceOf(root) ?? "file"];
  return ok(`The signing key is here, and the root key in ${place} wraps and unwraps.`);
}

export function authorityVerdict({ dataDir }: Settings): Verdict {
  const expiry = authorityExpiry(dataDir);
  const day = expiry.toISOString().slice(0, 10);
  if (expiry.getTime() - Date.now() > LEAST_DAYS * DAY_MS) return ok(`It is valid until ${day}.`);
  return failed(
    `Its last day is ${day}, and it needs more than ${LEAST_DAYS} left.`,
    "Run `remit admin keys renew-authority`.",
  );
}

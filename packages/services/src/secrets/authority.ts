import { generateKeyPairSync } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { z } from "zod";
import { ensureFile, keyPath, numbersOfFiles } from "./key-files.ts";

/** The longest that any certificate of the authority's lasts. */
export const CERTIFICATE_MS = 24 * 3_600_000;
const AUTHORITY_MS = 5 * 365 * CERTIFICATE_MS;

// Its certificate follows from these. Making one needs a library that an install with no TLS listener never loads.
const Stored = z.object({ key: z.string(), created_at: z.iso.datetime(), expires_at: z.iso.datetime() });

/** The install's certificate authority, or one that it had before. */
export interface Authority {
  number: number;
  /** PKCS #8, as PEM. */
  key: string;
  createdAt: Date;
  expiresAt: Date;
}

const fileOf = (number: number): string => `authority-${number}.json`;

const numbers = (dataDir: string): number[] => numbersOfFiles(dataDir, /^authority-([1-9]\d{0,8})\.json$/);

function read(dataDir: string, number: number): Authority {
  const path = keyPath(dataDir, fileOf(number));
  const text = readFileSync(path, "utf8");
  try {
    const { key, created_at, expires_at } = Stored.parse(JSON.parse(text));
    return { number, key, createdAt: new Date(created_at), expiresAt: new Date(expires_at) };
  } catch {
    throw new Error(`${path} is damaged. Restore it from a backup, or run \`remit admin keys renew-authority\`.`);
  }
}

function add(dataDir: string, number: number, now: number): void {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const stored: z.infer<typeof Stored> = {
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    created_at: new Date(now).toISOString(),
    expires_at: new Date(now + AUTHORITY_MS).toISOString(),
  };
  ensureFile(dataDir, fileOf(number), `${JSON.stringify(stored)}\n`);
}

export const hasAuthority = (dataDir: string): boolean => numbers(dataDir).length > 0;

export function ensureAuthority(dataDir: string): void {
  if (!hasAuthority(dataDir)) add(dataDir, 1, Date.now());
}

/**
 * The authority that issues, and then each earlier one whose certificates may still be valid. Read at each use, so a
 * renewal needs no restart.
 */
export function readAuthorities(dataDir: string, now = Date.now()): [Authority, ...Authority[]] {
  const [newest, ...older] = numbers(dataDir);
  if (newest === undefined) {
    throw new Error(`${keyPath(dataDir)} has no certificate authority. Run \`remit up\`, which makes one.`);
  }
  let successor = read(dataDir, newest);
  const trusted: [Authority, ...Authority[]] = [successor];
  for (const number of older) {
    if (now - successor.createdAt.getTime() >= CERTIFICATE_MS) break;
    try {
      trusted.push((successor = read(dataDir, number)));
    } catch {
      // A damaged one vouches for nothing, and must not stop the one that replaced it.
    }
  }
  return trusted;
}

/** Changes nothing. It throws if the install has no authority. */
export function authorityExpiry(dataDir: string): Date {
  return readAuthorities(dataDir)[0].expiresAt;
}

/** Makes a new authority with a new key, and destroys those that are no longer trusted. Gives its expiry. */
export function renewAuthority(dataDir: string, now = Date.now()): Date {
  const before = numbers(dataDir);
  add(dataDir, (before[0] ?? 0) + 1, now);
  const trusted = readAuthorities(dataDir, now);
  for (const number of before) {
    if (!trusted.some((one) => one.number === number)) rmSync(keyPath(dataDir, fileOf(number)), { force: true });
  }
  return trusted[0].expiresAt;
}

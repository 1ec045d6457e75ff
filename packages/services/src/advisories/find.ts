import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { createEgress } from "@remit/egress";
import { z } from "zod";
import { operatorsChoice } from "../platform/egress.ts";
import type { Settings } from "../platform/settings.ts";

const PATIENCE_MS = 20_000;

export interface Advisory {
  id: string;
  name: string;
  severity: string;
  title: string;
}

/** Nothing is known, which is not the same as there being none. */
export class Unanswered extends Error {}

const Lock = z.object({
  packages: z.record(
    z.string(),
    z.object({
      name: z.string().optional(),
      version: z.string().optional(),
      dev: z.boolean().optional(),
      devOptional: z.boolean().optional(),
    }),
  ),
});

const Accepted = z.array(z.strictObject({ id: z.string(), reason: z.string().min(1), until: z.iso.date() }));

/** What the registry has for the versions that it was asked about, by package. */
const Reply = z.record(
  z.string(),
  z.array(
    z.object({ id: z.union([z.number(), z.string()]), url: z.string(), title: z.string(), severity: z.string() }),
  ),
);

// Not worked out on loading, since the web server's bundle has this module too, and no folder to give it.
const readJson = async (name: string): Promise<unknown> =>
  JSON.parse(await readFile(join(import.meta.dirname, "../../../..", name), "utf8"));

/** All that the servers depend on, with each version of it. */
async function lockedVersions(): Promise<Record<string, string[]>> {
  const lock = Lock.parse(await readJson("package-lock.json"));
  const versions = new Map<string, Set<string>>();
  for (const [path, { name = path.replace(/.*node_modules\//, ""), version, dev, devOptional }] of Object.entries(
    lock.packages,
  )) {
    // The second kind is a tool of ours that some dependency names as an optional peer.
    if (version && !dev && !devOptional && path.includes("node_modules/") && !name.startsWith("@remit/")) {
      versions.set(name, (versions.get(name) ?? new Set<string>()).add(version));
    }
  }
  return Object.fromEntries([...versions].map(([name, all]) => [name, [...all]]));
}

async function ask(settings: Settings, versions: object, signal?: AbortSignal): Promise<z.infer<typeof Reply>> {
  const { advisories } = settings;
  if (advisories.registry === "off") throw new Unanswered("REMIT_ADVISORY_REGISTRY is off.");
  const egress = createEgress(operatorsChoice(settings, "REMIT_ADVISORY_REGISTRY"));
  try {
    const registry =
      advisories.registry ??
      (
        await promisify(execFile)("npm", ["config", "get", "registry"], { cwd: "/", timeout: PATIENCE_MS })
      ).stdout.trim();
    const reply = await egress.request({
      url: `${registry.replace(/\/$/, "")}/-/npm/v1/security/advisories/bulk`,
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(versions),
      timeoutMs: PATIENCE_MS,
      signal,
    });
    if (reply.status !== 200) throw new Error(`It answered ${reply.status}.`);
    const parsed = Reply.safeParse(await json(reply.body).catch(() => null));
    if (!parsed.success) throw new Error("Its answer is not a list of advisories.");
    return parsed.data;
  } catch (error) {
    throw new Unanswered(`The registry could not be asked. ${(error as Error).message.split("\n")[0]}`);
  } finally {
    await egress.close();
  }
}

/** Sends the registry the names and versions of Remit's packages, and nothing of the install. */
export async function findAdvisories(
  settings: Settings,
  signal?: AbortSignal,
): Promise<{ packages: number; open: Advisory[]; accepted: number }> {
  const versions = await lockedVersions();
  const found = Object.entries(await ask(settings, versions, signal)).flatMap(([name, advisories]) =>
    advisories.map(({ id, url, title, severity }) => ({
      id: /GHSA(-\w{4}){3}/.exec(url)?.[0] ?? String(id),
      name,
      severity,
      title,
    })),
  );
  const today = new Date().toISOString().slice(0, 10);
  const ours = Accepted.parse(await readJson("infra/accepted-advisories.json")).filter(({ until }) => until >= today);
  const acceptedIds = new Set([...ours.map(({ id }) => id), ...settings.advisories.accepted]);
  const distinct = [...new Map(found.map((advisory) => [advisory.id, advisory])).values()];
  const open = distinct.filter(({ id }) => !acceptedIds.has(id));
  return { packages: Object.keys(versions).length, open, accepted: distinct.length - open.length };
}

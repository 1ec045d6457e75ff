import { z } from "zod";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** PostgreSQL ignores the case of one, and a comparison in code would not. */
export const Id = z.uuid().toLowerCase();

/** How pages and reports show the id of a run, an approval or an incident. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

export const ShortId = z
  .string()
  .regex(/^[0-9a-fA-F]{8}$/, "must be the first 8 characters of an id")
  .toLowerCase();

export const Timestamp = z.iso.datetime();
export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);

export const Person = z.object({ id: Id, name: z.string() });
export type Person = z.infer<typeof Person>;

export const Name = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$/,
    "must be 1 to 63 letters, digits, dots, dashes or underscores, starting with a letter or digit",
  );

export const Slug = z
  .string()
  .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "must be 1 to 40 lower-case letters, digits or dashes");

/** Text that PostgreSQL can store and canonical JSON can encode. */
export function text(max: number): z.ZodString {
  return z
    .string()
    .max(max)
    .refine((value) => !value.includes("\0") && value.isWellFormed(), {
      error: "must not contain a NUL byte or broken Unicode",
    });
}

export const Label = text(100).trim().min(1, "must not be empty");

export const Email = z
  .string()
  .trim()
  .toLowerCase()
  .max(200)
  .pipe(z.email({ pattern: z.regexes.html5Email, error: "must be an e-mail address" }));

/** An organisation's pages are at `/<slug>`, beside these. */
const RESERVED = ["account", "api", "docs", "invite", "metrics", "setup", "sign-in", "static"];

export const NewSlug = Slug.refine((slug) => !RESERVED.includes(slug), { error: "is a name that Remit's pages use" });

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;
const MAX_DURATION_MS = 7 * UNIT_MS.d;

export function durationMs(duration: string): number {
  let total = 0;
  for (const [, count, unit] of duration.matchAll(/(\d+)([smhd])/g)) {
    total += Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS];
  }
  return total;
}

const DURATION_HINT = "must be a duration such as 90s, 30m or 1h30m";

export const Duration = z
  .string({ error: DURATION_HINT })
  .regex(/^(\d{1,7}[smhd]){1,4}$/, { error: DURATION_HINT, abort: true })
  .refine((value) => durationMs(value) > 0 && durationMs(value) <= MAX_DURATION_MS, {
    error: "must be between 1s and 7d",
  });

/** The format version of a resource document. */
export const DocumentVersion = z.literal(1, { error: "must be 1, the only format version" }).default(1);

export const HttpUrl = text(2000).refine(
  (value) => {
    const url = URL.parse(value);
    return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search && !url.hash;
  },
  { error: "must be an https:// address with no user name, password, query or fragment" },
);

/** Starting it, approving for it and changing it then need a recent second factor. */
export const Production = z.boolean().optional();

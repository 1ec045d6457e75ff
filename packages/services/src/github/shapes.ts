import { z } from "zod";

// The members of GitHub's payloads and replies that Remit acts on.

export const Commit = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const Login = z.string().regex(/^[\w][\w.-]{0,99}(\[bot\])?$/);
const AppSlug = z.string().regex(/^\w[\w-]{0,99}$/);
export const PullNumber = z.int32().positive();

export const Repository = z.object({
  id: z.int().positive(),
  full_name: z.string().regex(/^[\w.-]{1,100}\/[\w.-]{1,100}$/),
  clone_url: z.string().regex(/^[!-~]{1,2000}$/),
});
export type Repository = z.infer<typeof Repository>;

export const Pull = z.object({
  number: PullNumber,
  state: z.string(),
  draft: z.boolean().nullish(),
  updated_at: z.iso.datetime({ offset: true }).refine((at) => at >= "1970" && at < "9999"),
  /** `repo` is null once a fork has been deleted. */
  head: z.object({ sha: Commit, ref: z.string(), repo: z.object({ id: z.int() }).nullish() }),
  base: z.object({ sha: Commit }),
});
export type Pull = z.infer<typeof Pull>;

/** `user` is null once its account has been deleted. */
export const Comment = z.object({
  id: z.int(),
  body: z.string().nullish(),
  user: z.object({ login: Login, type: z.string() }).nullable(),
});

export const AppIdentity = z.object({
  id: z.int().positive(),
  slug: AppSlug,
  /** An enterprise has no login. */
  owner: z.object({ login: z.string().optional() }).nullish(),
});
export type AppIdentity = z.infer<typeof AppIdentity>;

const NOISE = /^(?!html_url$)(url|.*_url|_links|node_id|gravatar_id)$/;

/** Without the API's own addresses, which are most of a payload and of no use to an agent. */
export function tidy(value: object): Record<string, unknown> {
  const json = JSON.stringify(value, (key, member: unknown) => (NOISE.test(key) ? undefined : member));
  return JSON.parse(json) as Record<string, unknown>;
}

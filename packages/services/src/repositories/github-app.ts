// oxlint-disable-next-line no-restricted-imports -- It only signs the App's token, and sends nothing.
import { createAppAuth } from "@octokit/auth-app";
import { z } from "zod";
import type { GitPlace } from "./address.ts";
import { HostError } from "./error.ts";
import { type GitHub, github, type Line } from "./github.ts";

export type Purpose = "fetch" | "publish" | "inquire" | "reply";

/** Never `workflows`: a pushed workflow would run with the repository's secrets before anyone had reviewed it. */
export const PERMISSIONS = {
  fetch: { contents: "read" },
  publish: { contents: "write", pull_requests: "write" },
  inquire: { contents: "read", pull_requests: "read" },
  reply: { checks: "write", pull_requests: "write" },
} as const satisfies Record<Purpose, Record<string, string>>;

const REVOKE_MS = 5000;

const Granted = z.record(z.string(), z.string());
const Installation = z.object({ id: z.int(), permissions: Granted });
const Token = z.object({
  token: z.string().regex(/^[\x21-\x7e]{8,4096}$/),
  permissions: Granted,
  repositories: z.array(z.object({ name: z.string() })).optional(),
});

/** The App has no installation that reaches the repository, or none with these permissions. */
export class NotInstalled extends HostError {}

export interface App {
  api: GitHub;
  installationOn(name: { owner: string; repo: string }): Promise<z.infer<typeof Installation>>;
  /** Lends a token for one repository and one purpose, and revokes it afterwards. */
  withToken<Result>(
    name: { owner: string; repo: string },
    purpose: Purpose,
    use: (token: string) => Promise<Result>,
  ): Promise<Result>;
}

function unlessAbsent(status: number, message: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof HostError)) throw error;
    if (error.status === status) throw new NotInstalled(`${message} ${error.message}`, status);
    const hint = error.status === 401 ? " Check `app_id`, the private key, and the clock of Remit's host." : "";
    throw new HostError(error.message + hint, error.status, error.transient, error.waitSeconds);
  };
}

export async function openApp(line: Line, { base_url, settings }: GitPlace, privateKey: string): Promise<App> {
  const { app_id: appId = "", installation_id: pinned } = settings;
  const api = github(line, base_url, (await createAppAuth({ appId, privateKey })({ type: "app" })).token);

  const installationOn: App["installationOn"] = async (name) => {
    const absent = `The App is not installed on ${name.owner}/${name.repo}, or there is no such repository.`;
    const found = await api("GET /repos/{owner}/{repo}/installation", name, Installation).catch(
      unlessAbsent(404, absent),
    );
    // A token's repository is named without its owner, so under another installation it would be another repository.
    if ((pinned ?? found.id) === found.id) return found;
    throw new NotInstalled(`${name.owner}/${name.repo} is not in the connection's installation, ${pinned}.`);
  };

  return {
    api,
    installationOn,
    async withToken(name, purpose, use) {
      const permissions: Record<string, string> = PERMISSIONS[purpose];
      const needs = Object.entries(permissions).map(([scope, level]) => `${scope}: ${level}`);
      const { token, ...given } = await api(
        "POST /app/installations/{installation_id}/access_tokens",
        { installation_id: (await installationOn(name)).id, repositories: [name.repo], permissions },
        Token,
      ).catch(unlessAbsent(422, `The App needs ${needs.join(" and ")} on ${name.owner}/${name.repo}.`));
      try {
        const wider = Object.entries(given.permissions).some(
          ([scope, level]) => scope !== "metadata" && permissions[scope] !== level,
        );
        if (wider || given.repositories?.length !== 1) {
          throw new HostError("GitHub gave a token that reaches more than was asked for, so it was not used.");
        }
        return await use(token);
      } finally {
        // Also after a cancellation. If this fails, the token still expires within the hour.
        const last = { ...line, signal: AbortSignal.timeout(REVOKE_MS) };
        await github(last, base_url, token)("DELETE /installation/token", {}, z.unknown()).catch(() => {});
      }
    },
  };
}

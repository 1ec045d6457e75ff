import { covers, githubName, type GitPlace } from "./address.ts";
import { HostError } from "./error.ts";
import { openApp, type Purpose } from "./github-app.ts";
import type { Line } from "./github.ts";

/** A connection with its secret. */
export interface GitKey extends GitPlace {
  id: string;
  name: string;
  secret: string;
}

/** What git signs in with, for one repository. */
export interface GitLogin {
  token: string;
  /** The value of the header. */
  authorization: string;
}

/** GitHub wants this name with an App's token, and hosts that take a token as the password ignore the name. */
const USUAL_USERNAME = "x-access-token";

export function loginWith({ settings }: GitPlace, token: string): GitLogin {
  const pair = Buffer.from(`${settings.username ?? USUAL_USERNAME}:${token}`);
  return { token, authorization: `Basic ${pair.toString("base64")}` };
}

/** The one way to a git credential. It refuses an address that the connection does not cover. */
export async function withLogin<Result>(
  line: Line,
  key: GitKey,
  url: string,
  purpose: Purpose,
  use: (login: GitLogin) => Promise<Result>,
): Promise<Result> {
  if (!covers(key, url)) throw new HostError(`The connection ${key.name} does not cover ${url}.`);
  const name = githubName(url);
  if (key.settings.app_id === undefined) return use(loginWith(key, key.secret));
  if (!name) throw new HostError(`${url} is not the address of a repository at GitHub.`);
  return (await openApp(line, key, key.secret)).withToken(name, purpose, (token) => use(loginWith(key, token)));
}

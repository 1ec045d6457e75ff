import { z } from "zod";
import type { Findings, Probe, Trial } from "../connections/probe.ts";
import { tryEvents } from "../github/probe.ts";
import { covers, githubName, gitPrefixOf } from "./address.ts";
import { placeOf } from "./connection.ts";
import { HostError } from "./error.ts";
import { type App, openApp, PERMISSIONS } from "./github-app.ts";
import { github } from "./github.ts";
import { type GitLogin, loginWith } from "./login.ts";

const MOST_TRIED = 3;
const NO_REPOSITORY = "Name this connection in a repository, and test again.";

/** Asks git's first question, which changes nothing, and reads none of the answer but its status. */
async function greet({ egress, signal }: Trial, url: string, service: string, login?: GitLogin): Promise<number> {
  const done = new AbortController();
  const { status, headers } = await egress.request({
    url: `${url.replace(/\/$/, "")}/info/refs?service=${service}`,
    method: "GET",
    headers: { "user-agent": "git/remit", ...(login && { authorization: login.authorization }) },
    signal: AbortSignal.any([signal, done.signal]),
  });
  done.abort();
  if (status !== 200 || headers["content-type"]?.startsWith(`application/x-${service}-advertisement`)) return status;
  throw new HostError(`${url} does not speak git's smart HTTP protocol. Check the address.`);
}

async function tryFetching(trial: Trial, found: Findings, url: string, login: GitLogin): Promise<void> {
  const status = await greet(trial, url, "git-upload-pack", login);
  if (status !== 200) {
    const fix = [401, 403, 404].includes(status) ? "Check the address, and that the token reaches it." : "Try later.";
    throw new HostError(`${url} answered ${status} to a fetch. ${fix}`);
  }
  if ((await greet(trial, url, "git-upload-pack")) !== 200) found.established.push(`The credential can fetch ${url}.`);
  else found.established.push(`${url} can be fetched, as it can with no credential.`);
}

async function tryToken(trial: Trial, found: Findings, url: string): Promise<void> {
  const login = loginWith(placeOf(trial.row), trial.credential.secret);
  await tryFetching(trial, found, url, login);
  const status = await greet(trial, url, "git-receive-pack", login);
  if (status === 200) found.established.push(`The host lets the credential begin a push to ${url}.`);
  else found.not_established.push(`That it can publish to ${url}: the host answered ${status} to the start of a push.`);
}

async function tryApp(trial: Trial, found: Findings, url: string, app: App): Promise<void> {
  const name = githubName(url);
  if (!name) return;
  await app.withToken(name, "fetch", (token) => tryFetching(trial, found, url, loginWith(placeOf(trial.row), token)));
  const { permissions } = await app.installationOn(name);
  const lacking = Object.keys(PERMISSIONS.publish).filter((scope) => permissions[scope] !== "write");
  if (lacking.length === 0) found.established.push(`The App has the permissions to publish to ${url}.`);
  else found.not_established.push(`That it can publish to ${url}: it may not write ${lacking.join(" or ")}.`);
}

/** What was found before a host refused still stands. */
async function gather(trial: Trial, look: (found: Findings, urls: string[]) => Promise<void>): Promise<Findings> {
  const place = placeOf(trial.row);
  const found: Findings = { established: [], not_established: [], problem: null };
  const urls = trial.repositories.filter((url) => covers(place, url)).slice(0, MOST_TRIED);
  const stray = trial.repositories.find((url) => !covers(place, url));
  try {
    await look(found, urls);
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    const isBare =
      error.status === 404 && found.established.length === 0 && new URL(trial.row.baseUrl).pathname === "/";
    const hint = trial.row.type === "github" && isBare ? " GitHub Enterprise Server's address ends in /api/v3." : "";
    found.problem = error.message + hint;
  }
  if (stray)
    found.problem ??= `${stray} names this connection, but is not under ${gitPrefixOf(place)}. Change one of them.`;
  found.not_established.push("That the host's rules for branches accept a push. Nothing was pushed.");
  return found;
}

export const probeGit: Probe = (trial) =>
  gather(trial, async (found, urls) => {
    for (const url of urls) await tryToken(trial, found, url);
    if (urls.length > 0) return;
    const { baseUrl } = trial.row;
    const done = new AbortController();
    const signal = AbortSignal.any([trial.signal, done.signal]);
    // A host's front page often leads to its sign-in page, which is an answer too.
    await trial.egress.request({ url: baseUrl, method: "HEAD", signal }).catch((error: { code?: string }) => {
      if (error.code !== "redirect") throw error;
    });
    done.abort();
    found.established.push(`${new URL(baseUrl).host} can be reached.`);
    found.not_established.push(`That the credential works, which only a repository can show. ${NO_REPOSITORY}`);
  });

export const probeGitHub: Probe = (trial) =>
  gather(trial, async (found, urls) => {
    const { row, credential } = trial;
    if (row.settings.app_id === undefined) {
      const api = github(trial, row.baseUrl, credential.secret);
      const { login } = await api("GET /user", {}, z.object({ login: z.string().max(100) }));
      found.established.push(`GitHub accepts the token, as the user ${login}.`);
      for (const url of urls) await tryToken(trial, found, url);
      found.not_established.push("That the token may open pull requests, which GitHub shows only by opening one.");
    } else {
      const app = await openApp(trial, placeOf(row), credential.secret);
      const { name } = await app.api("GET /app", {}, z.object({ name: z.string().max(100) }));
      found.established.push(`GitHub accepts the private key, as the App ${name}.`);
      if (trial.webhookUrl) await tryEvents(app.api, trial.webhookUrl, found);
      for (const url of urls) await tryApp(trial, found, url, app);
    }
    if (urls.length === 0) found.not_established.push(`That it reaches any repository. ${NO_REPOSITORY}`);
  });

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type BrowserContext, test as base, expect } from "@playwright/test";
import { type Client, createClient, type Role, type RouteInput, type Run } from "@remit/contracts";
import { type Script, type ScriptedModel, startScriptedModel, steps } from "@remit/testkit";
import { type IdentityProvider, startIdentityProvider } from "@remit/testkit/identity";
import { writeSampleBundle } from "../../packages/testkit/src/sample/bundle.ts";
import { type Install, startInstall } from "./install.ts";

export { expect };

export const PHONE = { width: 375, height: 720 };
export const secret = () => randomBytes(16).toString("hex");
export const shell = (command: string) => ({ tool: "Bash", input: { command } });

interface Org {
  slug: string;
  email: string;
  url: string;
  api: Client;
  signInLink: string;
  /** Adds another person, who acts through the API. */
  colleague(role: Role): Promise<Client>;
}

type RunOptions = { policy?: string; agent?: string; harness?: "codex" } & Partial<
  Omit<RouteInput<"createRun">, "agent">
>;

export interface Fixtures {
  /** A new organisation, whose owner the browser is signed in as. */
  org: Org;
  model: ScriptedModel & { key: string; play(script: Script): void };
  /** Starts a real OpenID provider that sends people back to this address. */
  startProvider: (redirectUri: string) => Promise<IdentityProvider>;
  /** Starts a run on the sample's repository, under a policy that asks about all but what `policy` adds. */
  startRun: (script: Script, options?: RunOptions) => Promise<Run>;
}

/** Runs in the page. Requests and answers change places, which brings out a test that depends on their order. */
function delayFetches(mostMs: number) {
  const send = window.fetch;
  const pause = () => new Promise((resolve) => setTimeout(resolve, Math.random() ** 3 * mostMs));
  window.fetch = (...request) => pause().then(() => send(...request).finally(pause));
}

let organisations = 0;
let shared: BrowserContext | undefined;

export const test = base.extend<Fixtures, { install: Install; settings: Record<string, string> }>({
  // A file that changes them gets an install of its own.
  settings: [{}, { scope: "worker", option: true }],

  install: [
    async ({ settings }, use) => {
      const install = await startInstall(settings);
      await use(install);
      await install.stop();
    },
    { scope: "worker", timeout: 600_000 },
  ],

  // A new context costs a window and an empty cache. Tests keep apart by their cookies, and a draft by its member.
  async context({ browser }, use) {
    await use((shared ??= await browser.newContext()));
    await shared.clearCookies();
  },

  async page({ page, context }, use) {
    // The last test's tab has kept the window open until now.
    for (const earlier of context.pages()) if (earlier !== page) await earlier.close();
    if (process.env.REMIT_JITTER_MS) await page.addInitScript(delayFetches, Number(process.env.REMIT_JITTER_MS));
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await use(page);
    await page.goto("about:blank");
    expect(faults).toEqual([]);
  },

  async org({ install, page }, use) {
    const slug = ++organisations === 1 ? "acme" : `acme-${organisations}`;
    const email = `owner@${slug}.example.com`;
    const { token, signInUrl: signInLink } = await install.bootstrap(slug, email);
    await page.request.get(signInLink, { maxRedirects: 0 });
    const api = createClient({ url: install.url, org: slug, token });
    async function colleague(role: Role) {
      const { organisation } = await api.call("getViewer", {});
      const { headers } = await install.addMember(organisation.id, [{ role, team_id: null }]);
      const send = (url: string, init: RequestInit) =>
        fetch(url, { ...init, headers: { ...Object.fromEntries(new Headers(init.headers)), ...headers } });
      return createClient({ url: install.url, org: slug, fetch: send });
    }
    await use({ slug, email, url: `${install.url}/${slug}`, api, signInLink, colleague });
    for (const { id } of (await api.call("listRuns", {})).items) await api.call("cancelRun", { run_id: id });
  },

  async model({ browserName: _browser }, use) {
    const key = secret();
    let script = steps([]);
    const model = await startScriptedModel({ key, script: (turn) => script(turn) });
    await use({ ...model, key, play: (next) => (script = next) });
    await model.close();
  },

  async startProvider({ browserName: _browser }, use) {
    const started: IdentityProvider[] = [];
    await use(async (redirectUri) => {
      const provider = await startIdentityProvider({ redirectUri });
      started.push(provider);
      return provider;
    });
    for (const provider of started) await provider.close();
  },

  async startRun({ install, org: { api }, model }, use) {
    await use(async (script, { policy = "", agent = "", harness = "claude-code", ...run } = {}) => {
      model.play(script);
      const [type, url, name] =
        harness === "codex" ? ["openai", `${model.url}/v1`, "gpt-5.4"] : ["anthropic", model.url, "claude-sonnet-4-5"];
      const content = [
        `kind: Connection\nname: scripted\ntype: ${type}\nbase_url: ${url}\nsecret: { value: "${model.key}" }\n`,
        `kind: Policy\nname: careful\ndefault: ask\n${policy}\n`,
        `kind: Agent\nname: fixer\nharness: ${harness}\nmodel: ${name}\nconnection: scripted\npolicy: careful\n${agent}\n`,
      ].join("---\n");
      await api.call("apply", { files: [{ name: "test.yaml", content }] });
      const bundle = join(install.folder, `${secret()}.bundle`);
      await writeSampleBundle(bundle);
      const upload = await api.call("createUpload", { body: new Blob([readFileSync(bundle)]).stream() });
      const repository = { name: "shop", upload_id: upload.id };
      return api.call("createRun", { agent: "fixer", repository, task: "Tidy the repository.", ...run });
    });
  },
});

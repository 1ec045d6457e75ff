import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { type Client, createClient, type Run } from "@remit/contracts";
import { type Script, type ScriptedModel, startScriptedModel, steps } from "@remit/testkit";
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
}

interface Fixtures {
  /** A new organisation, whose owner is signed in on the page. */
  org: Org;
  model: ScriptedModel & { key: string; play(script: Script): void };
  /** Starts a run on the sample's repository, under a policy that asks about all but what `policy` adds. */
  startRun: (script: Script, options?: { task?: string; policy?: string }) => Promise<Run>;
}

let organisations = 0;

export const test = base.extend<Fixtures, { install: Install }>({
  install: [
    async ({ browserName: _browser }, use) => {
      const install = await startInstall();
      await use(install);
      await install.stop();
    },
    { scope: "worker", timeout: 600_000 },
  ],

  async page({ page }, use) {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    await use(page);
    expect(faults).toEqual([]);
  },

  async org({ install, page }, use) {
    const slug = ++organisations === 1 ? "acme" : `acme-${organisations}`;
    const email = `owner@${slug}.example.com`;
    const { token, sign_in_url } = await install.bootstrap(slug, email);
    await page.goto(sign_in_url);
    const api = createClient({ url: install.url, org: slug, token });
    await use({ slug, email, url: `${install.url}/${slug}`, api, signInLink: sign_in_url });
    for (const { id } of (await api.call("listRuns", {})).items) await api.call("cancelRun", { run_id: id });
  },

  async model({ browserName: _browser }, use) {
    const key = secret();
    let script = steps([]);
    const model = await startScriptedModel({ key, script: (turn) => script(turn) });
    await use({ ...model, key, play: (next) => (script = next) });
    await model.close();
  },

  async startRun({ install, org: { api }, model }, use) {
    await use(async (script, { task = "Tidy the repository.", policy = "" } = {}) => {
      model.play(script);
      const content = [
        `kind: Connection\nname: scripted\ntype: anthropic\nbase_url: ${model.url}\nsecret: { value: "${model.key}" }\n`,
        `kind: Policy\nname: careful\ndefault: ask\n${policy}\n`,
        "kind: Agent\nname: fixer\nharness: claude-code\nmodel: claude-sonnet-4-5\nconnection: scripted\npolicy: careful\n",
      ].join("---\n");
      await api.call("apply", { files: [{ name: "test.yaml", content }] });
      const bundle = join(install.folder, `${secret()}.bundle`);
      await writeSampleBundle(bundle);
      const upload = await api.call("createUpload", { body: new Blob([readFileSync(bundle)]).stream() });
      return api.call("createRun", { agent: "fixer", repository: { name: "shop", upload_id: upload.id }, task });
    });
  },
});

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@remit/contracts";
import { steps } from "@remit/testkit";
import type { Reading, Running } from "./examples.ts";
import { test as base, expect, shell } from "./fixtures.ts";
import { button, field } from "./parts.ts";
import { become } from "./people.ts";

const FIX = steps([{ text: "Mending it.", calls: [shell("echo mended >> README.md")] }]);

export async function newestRun(api: Client) {
  return String((await api.call("listRuns", {})).items[0]?.id);
}

export async function nextApproval(api: Client) {
  const pending = async () => (await api.call("listApprovals", {})).items[0]?.id;
  await expect.poll(pending).toBeDefined();
  return String(await pending());
}

interface Workplace {
  /** The address of a hosted repository, of which the reader has a clone in `~/your-repository`. */
  hosted: { url: string; pulls: unknown[] };
  folder: string;
  clone: string;
  /** Applies resources as the owner. */
  apply(...documents: object[]): Promise<unknown>;
  /** As an admin and an engineer would have made them. */
  resources: Record<"model" | "code" | "agent", object>;
  /** A new member with this role, at a terminal in the clone, who signs `remit login` in through the browser. */
  reader(role: string, more?: Partial<Reading>): Promise<Reading>;
}

/** What the manual's reader is assumed to have. */
export const test = base.extend<{ workplace: Workplace }>({
  async workplace({ page, install, org, model }, use) {
    const folder = mkdtempSync(join(install.folder, "reader-"));
    const name = `${org.slug}/shop`;
    const hosted = install.gitHost.addRepository(name);
    const clone = join(folder, "home/your-repository");
    mkdirSync(clone, { recursive: true });
    execFileSync("git", ["clone", "--quiet", hosted.path, clone]);
    model.play(FIX);

    async function approveLogin(login: Running) {
      await page.goto(await login.printed(/(http\S+\/account\/cli)/));
      await field(page, "Code").fill(await login.printed(/\b([A-Z]{4}-[A-Z]{4})\b/));
      await button(page, "Continue").click();
      await button(page, "Approve").click();
    }

    const connection = (type: string, base_url: string, value: string) =>
      ({ kind: "Connection", name: type, type, base_url, secret: { value } }) as const;
    const agent = { harness: "claude-code", model: "claude-sonnet-4-5", connection: "anthropic", policy: "standard" };
    await use({
      hosted,
      folder,
      clone,
      apply: (...documents) =>
        org.api.call("apply", { files: [{ name: "a.json", content: JSON.stringify(documents) }] }),
      resources: {
        model: connection("anthropic", model.url, model.key),
        code: connection("github", install.gitHost.apiUrl, install.gitHost.addToken([name])),
        agent: { kind: "Agent", name: "fixer", ...agent },
      },
      async reader(role, more) {
        await become(page, install.url, org.api, `${role}@${org.slug}.example.com`, [{ role, team_id: null }]);
        return {
          folder,
          cwd: clone,
          ...more,
          standIns: { "https://remit.example.com": install.url, ...more?.standIns },
          during: { "remit login": approveLogin, ...more?.during },
        };
      },
    });
  },
});

import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RouteInput } from "@remit/contracts";
import { type Reply, type Script, type ScriptedModel, startScriptedModel } from "@remit/testkit";
import { onTestFinished } from "vitest";
import { commitFiles, git } from "../../../../packages/sandbox/test/support/fixture.ts";
import { newKey, type Org, resources, type Stack } from "../../../web/test/support/stack.ts";

export const bash = (...commands: string[]): Reply => ({
  calls: commands.map((command) => ({ tool: "Bash", input: { command } })),
});

export const addedLines = (diff: string) => [...diff.matchAll(/^\+(\w.*)/gm)].map(([, line]) => line!);

/** The scripted model's address, as the SDK for this type of connection takes it. */
export const baseUrl = ({ url }: ScriptedModel, connection: { type?: unknown } = {}) =>
  connection.type === "openai" ? `${url}/v1` : url;

export function bundleOf(files: Record<string, string> = { "README.md": "hello\n" }) {
  const dir = mkdtempSync(join(tmpdir(), "remit-bundle-"));
  try {
    git(dir, "init");
    const commit = commitFiles(dir, files);
    git(dir, "bundle", "create", ".git/out.bundle", "HEAD");
    return { commit, bytes: readFileSync(join(dir, ".git/out.bundle")) };
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export interface RunOptions extends Partial<Record<"policy" | "agent" | "connection", object>> {
  files?: Record<string, string>;
  run?: Partial<RouteInput<"createRun">>;
  key?: string;
  /** Sets up what the agent names. */
  before?: (org: Org) => Promise<unknown>;
}

/** Starts a run of a real harness, by default Claude Code, in an organisation of its own, against a scripted model. */
export async function startRun(
  stack: Stack,
  script: Script,
  { files, run, before, key = newKey(), ...changes }: RunOptions = {},
) {
  const model = await startScriptedModel({ key, script });
  onTestFinished(() => model.close());
  const org = await stack.createOrg();
  await before?.(org);
  await org.apply(...resources({ key, url: baseUrl(model, changes.connection), ...changes }));
  const { commit, bytes } = bundleOf(files);
  const upload = await org.call("createUpload", { body: new Blob([bytes]).stream() });
  const { id } = await org.queue({ repository: { name: "shop", upload_id: upload.id }, ...run });
  const workspace = join(stack.platform.settings.dataDir, "sandboxes", `${org.tenant.orgId}.${id}`, "workspace");
  return { org, id, model, key, commit, workspace };
}

export function sandboxesLeft(stack: Stack) {
  const { dataDir } = stack.platform.settings;
  return readdirSync(dataDir).includes("sandboxes") ? readdirSync(join(dataDir, "sandboxes")) : [];
}

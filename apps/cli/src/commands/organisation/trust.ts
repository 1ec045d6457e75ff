import { type Client, ManifestStatus } from "@remit/contracts";
import { Argument, type Command, Option } from "commander";
import { listAll } from "../../client/pages.ts";
import { describeManifest } from "../../output/manifest.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { idArgument } from "../arguments.ts";

async function list(client: Client, { repo, status }: { repo?: string; status?: ManifestStatus }): Promise<Outcome> {
  const all = await listAll(client, "listManifests", { repository: repo, status });
  const none = "There are none. A run puts its repository's CLAUDE.md, AGENTS.md, hooks and MCP servers up for review.";
  return listed(all, none, ["ID", "REPOSITORY", "STATUS", "FILES", "EXECUTES", "COMMIT", "FOUND"], (one) => [
    one.id,
    one.repository.name,
    one.status,
    String(one.files),
    one.executes ? "yes" : "no",
    one.commit.slice(0, 12),
    shortTime(one.captured_at),
  ]);
}

async function show(client: Client, manifest_id: string): Promise<Outcome> {
  const review = await client.call("getManifest", { manifest_id });
  const next = review.status === "pending" ? `New runs use it after \`remit trust approve ${review.id}\`.` : undefined;
  return [review, describeManifest(review), next];
}

async function approve(client: Client, manifest_id: string, { digest }: { digest?: string }): Promise<Outcome> {
  const manifest = await client.call("approveManifest", { manifest_id, digest });
  return said(
    manifest,
    `New runs on ${manifest.repository.name} use this configuration, until any byte of it changes.`,
  );
}

async function reject(client: Client, manifest_id: string): Promise<Outcome> {
  const manifest = await client.call("rejectManifest", { manifest_id });
  return said(manifest, `Runs on ${manifest.repository.name} start without this configuration. A live one keeps it.`);
}

async function text(client: Client, name: string, setting: "on" | "off"): Promise<Outcome> {
  const result = await client.call("trustRepositoryText", { name, trusted: setting === "on" });
  return said(
    result,
    `Instruction text on the default branch of ${name} ${result.trusts_text ? "is used without" : "needs a"} review.`,
  );
}

export function addTrust(program: Command): void {
  const trust = program.command("trust").description("review a repository's own agent configuration");
  const id = (): Argument => idArgument("remit trust list");
  trust
    .command("list")
    .description("list the configurations that runs have found, newest first")
    .option("--repo <name>", "only one repository's")
    .addOption(new Option("--status <status>", "only those in this state").choices(ManifestStatus.options))
    .action(action(list));
  trust
    .command("show")
    .description("show what one would switch on, and its diff from the last approved")
    .addArgument(id())
    .action(action(show));
  changing(trust, "approve", "let new runs use exactly this content in this repository")
    .addArgument(id())
    .option("--digest <sha256>", "refuse unless it has this digest")
    .action(action(approve));
  changing(trust, "reject", "reject one, or withdraw its approval").addArgument(id()).action(action(reject));
  changing(trust, "text <repository>", "use plain instruction text on its default branch without review")
    .addArgument(new Argument("<setting>").choices(["on", "off"]))
    .action(action(text));
}

import { type Command, Option } from "commander";
import { printResult } from "../../output/result.ts";
import { fields, table } from "../../output/table.ts";
import { shortTime } from "../../output/time.ts";
import { changing, type Outcome } from "../action.ts";

const loadHost = () => import("../../operator/keys.ts");

type Work = Parameters<Awaited<ReturnType<typeof loadHost>>["withKeys"]>[0];
type Keys = Parameters<Work>[0];
type Result<Name extends keyof Keys> = Awaited<ReturnType<Keys[Name]>>;

interface RotateOptions {
  to?: Parameters<Keys["rotateRootKey"]>[1]["to"];
  data?: true;
  org?: string;
  reason?: string;
}

async function onHost(command: Command, work: (...given: Parameters<Work>) => Promise<Outcome>): Promise<void> {
  const [value, text] = await (await loadHost()).withKeys(work);
  printResult(command, value, () => text);
}

const paragraphs = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join("\n\n");

function statusText({ install_id, problem, unfinished, roots, organisations }: Result<"keyStatus">): string {
  const rootRows = roots.map(({ id, source, file, current, data_keys }) => [
    id,
    file ? `keys/${file}` : (source ?? "MISSING"),
    String(data_keys),
    current ? "in use" : data_keys > 0 ? "still needed" : "wraps nothing",
  ]);
  const orgRows = organisations.map(({ slug, version, created_at }) => [slug, String(version), shortTime(created_at)]);
  const isBehind = roots.some(({ current, data_keys }) => !current && data_keys > 0);
  return paragraphs(
    fields({ Install: install_id }),
    table(["ROOT KEY", "WHERE", "DATA KEYS", "STATE"], rootRows),
    orgRows.length > 0 && table(["ORG", "DATA KEY", "MADE"], orgRows),
    problem,
    !problem &&
      (isBehind || unfinished.includes("root")) &&
      "`remit admin keys rewrap` brings every data key under the root key in use.",
    unfinished.includes("data") &&
      "A rotation of the data keys has not ended. `remit admin keys rotate --data` finishes it.",
  );
}

function rotated(result: Result<"rotateDataKeys"> | Result<"rotateRootKey">): Outcome {
  const isRoot = "root" in result;
  const rows = result.organisations.map((one) =>
    "problem" in one ? [one.slug, "unchanged", one.problem] : [one.slug, String(one.version), String(one.resealed)],
  );
  if (result.organisations.some((one) => "problem" in one)) process.exitCode = 1;
  const text = paragraphs(
    result.resumed && "This finished a rotation that had been cut short.",
    rows.length > 0 && table(["ORG", "DATA KEY", isRoot ? "KEYS WRAPPED AGAIN" : "CREDENTIALS SEALED AGAIN"], rows),
    isRoot &&
      `The root key is ${result.root} (${result.source}). Back up the data folder's keys again.\n` +
        "Keep the old key for as long as a backup of the database needs it.",
  );
  return [result, text || "There are no organisations."];
}

function retired(result: Result<"retireRootKeys">): Outcome {
  const { destroyed, kept } = result;
  const text = paragraphs(
    destroyed.length > 0 ? `Destroyed ${destroyed.join(", ")}.` : "There is no file to destroy.",
    kept.length > 0 && `Still needed: ${kept.join(", ")}. Run \`remit admin keys rewrap\` first.`,
  );
  return [result, text];
}

export function addKeys(admin: Command): void {
  const keys = admin.command("keys").description("the root key and the data keys that seal secrets");
  keys
    .command("status")
    .description("show which root keys there are, and what each still wraps")
    .action((_options: object, command: Command) =>
      onHost(command, async ({ keyStatus }, platform) => {
        const status = await keyStatus(platform);
        if (status.problem || status.roots.some(({ source }) => source === null)) process.exitCode = 1;
        return [status, statusText(status)];
      }),
    );
  changing(keys, "rotate", "replace the root key, or finish a rotation that was cut short")
    .addOption(new Option("--to <source>", "where the new root key is").choices(["file", "environment", "vault"]))
    .addOption(new Option("--data", "replace the data keys instead, and seal credentials again").conflicts("to"))
    .option("--org <slug>", "with --data, only this organisation's")
    .action(({ to, data, org: slug, reason }: RotateOptions, command: Command) => {
      if (slug !== undefined && !data) throw new Error("The root key is the whole install's. --org needs --data.");
      return onHost(command, async ({ rotateDataKeys, rotateRootKey }, platform) =>
        rotated(await (data ? rotateDataKeys(platform, { slug, reason }) : rotateRootKey(platform, { to, reason }))),
      );
    });
  changing(keys, "rewrap", "bring every data key under the root key in use, and make no new one").action(
    (options: { reason?: string }, command: Command) =>
      onHost(command, async ({ rewrapDataKeys }, platform) => rotated(await rewrapDataKeys(platform, options))),
  );
  keys
    .command("renew-authority")
    .description("replace the authority that certifies runs and gateways, without ending a live run")
    .action((_options: object, command: Command) =>
      onHost(command, async ({ renewAuthority }, { settings }) => {
        const expires_at = renewAuthority(settings.dataDir).toISOString();
        const text = `The new authority is valid until ${expires_at}. The old one is trusted for 24 hours more.`;
        return [{ expires_at }, `${text}\nBack up the data folder's keys again.`];
      }),
    );
  keys
    .command("retire")
    .description("destroy the files of old root keys that wrap nothing")
    .option("--yes", "confirm it")
    .action(({ yes }: { yes?: true }, command: Command) => {
      if (!yes) {
        throw new Error(
          "Without an old root key, no secret opens in a backup of the database from its time. Add --yes to go on.",
        );
      }
      return onHost(command, async ({ retireRootKeys }, platform) => retired(await retireRootKeys(platform)));
    });
}

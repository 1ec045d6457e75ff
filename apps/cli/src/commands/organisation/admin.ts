import { type Command, InvalidArgumentError } from "commander";
import { printResult } from "../../output/result.ts";
import { fields, table } from "../../output/table.ts";
import { readCheckpoint } from "../../witness/files.ts";
import { changing, type Outcome, said } from "../action.ts";
import { addKeys } from "./admin-keys.ts";

const loadHost = () => import("../../operator/admin.ts");

type Host = Awaited<ReturnType<typeof loadHost>>;
type Hosted = Awaited<ReturnType<Host["reopen"]>>;

/** An action whose code is loaded only when it is called. */
function onHost<Options>(work: (host: Host, options: Options) => Promise<Outcome>) {
  return async (options: Options, command: Command): Promise<void> => {
    const [value, text] = await work(await loadHost(), options);
    printResult(command, value, () => text);
  };
}

function parseLimit(value: string): string {
  if (/^([1-9]\d{0,8}|none|default)$/.test(value)) return value;
  throw new InvalidArgumentError("Give a whole number of at least 1, none for no limit, or default for the install's.");
}

function hostedTable(organisations: Hosted[]): string {
  const rows = organisations.map(({ slug, state, limits, overrides, live_runs, queued_runs, storage_bytes }) => {
    const limit = (name: keyof typeof limits): string => `${limits[name] ?? "none"}${name in overrides ? "*" : ""}`;
    const use = [String(live_runs), String(queued_runs), (storage_bytes / 2 ** 20).toFixed(1)];
    return [slug, state, ...use, limit("concurrent_runs"), limit("requests_per_minute"), limit("storage_mb")];
  });
  if (rows.length === 0) return "There are none. `remit admin bootstrap` creates one.";
  const legend = organisations.some(({ overrides }) => Object.keys(overrides).length > 0)
    ? "\n* its own, and not the install's"
    : "";
  return table(["ORG", "STATE", "LIVE", "QUEUED", "MIB", "MAX RUNS", "MAX REQUESTS/MIN", "MAX MIB"], rows) + legend;
}

const one = (organisation: Hosted): Outcome => [organisation, hostedTable([organisation])];
const all = (organisations: Hosted[]): Outcome => [organisations, hostedTable(organisations)];

const org = ["--org <slug>", "the organisation's short name"] as const;

async function rotateKey(host: Host, options: { reason?: string }): Promise<Outcome> {
  const rotated = await host.rotateKey(options);
  const rows = rotated.map(({ slug, key }) => [
    slug,
    key ?? "unchanged: its secret is lost. See `remit admin restart-log`.",
  ]);
  return [
    rotated,
    `${table(["ORG", "KEY"], rows)}\nOld keys still verify all evidence. Back up the data folder's keys again.`,
  ];
}

async function restartLog(
  host: Host,
  options: { org: string; reason: string; lastCheckpoint?: string; yes?: true },
): Promise<Outcome> {
  const { org: slug, reason, lastCheckpoint: file, yes } = options;
  if (!yes)
    throw new Error(
      `This starts a new log for ${slug}, which stops every watcher until its auditor accepts it. Add --yes to go on.`,
    );
  const log = await host.restartLog({
    slug,
    reason,
    lastCheckpoint: file === undefined ? undefined : (await readCheckpoint(file)).text,
  });
  const old =
    log.last_size === null
      ? "no checkpoint"
      : `${log.last_size} events signed, of which the first ${Math.min(log.kept, log.last_size)} are still there`;
  const auditors = log.handed_over
    ? "run `remit audit watch --accept-restart`"
    : "need the new key from you, since the old one could not hand over";
  return [log, fields({ "Old log": old, "New log": `${log.size} events`, Key: log.key, Auditors: auditors })];
}

export function addAdmin(admin: Command): void {
  addKeys(admin);
  changing(admin, "rotate-key", "replace the key that signs every organisation's log").action(onHost(rotateKey));
  admin
    .command("restart-log")
    .description("after a deliberate restore, start a new log that names the old one's last checkpoint")
    .requiredOption(...org)
    .requiredOption("--reason <text>", "why, for the audit trail")
    .option("--last-checkpoint <file>", "the newest that anyone kept, if the data folder was restored too")
    .option("--yes", "confirm it")
    .action(onHost(restartLog));
  admin
    .command("orgs")
    .description("list the organisations, with their limits and use")
    .action(onHost(async (host) => all(await host.list())));
  changing(admin, "limits", "set an organisation's limits: each a number, none or default")
    .requiredOption(...org)
    .option("--runs <limit>", "runs at once", parseLimit)
    .option("--requests <limit>", "requests a minute", parseLimit)
    .option("--storage-mb <limit>", "MiB of uploads, diffs and logs", parseLimit)
    .action(onHost(async (host, options: Parameters<Host["limit"]>[0]) => one(await host.limit(options))));
  changing(admin, "reopen", "open a closed organisation again")
    .requiredOption(...org)
    .action(onHost(async (host, options: { org: string }) => one(await host.reopen(options))));
  admin
    .command("delete")
    .description("delete a closed organisation's records, files and key, for good")
    .requiredOption(...org)
    .option("--yes", "confirm it")
    .action(
      onHost(async (host, { org: slug, yes }: { org: string; yes?: true }) => {
        if (!yes)
          throw new Error(`This deletes all of ${slug}, its ledger too, and cannot be undone. Add --yes to go on.`);
        await host.erase(slug);
        return said({ slug, deleted: true }, `Deleted ${slug}.`);
      }),
    );
  changing(admin, "recover", "give a member a one-time sign-in link that needs no identity provider")
    .requiredOption(...org)
    .requiredOption("--email <address>", "the member's address")
    .option("--reset", "also drop their second factors and sessions")
    .option("--stop-requiring-sso", "also let everyone sign in by password again")
    .action(
      onHost(async (host, options: Parameters<Host["recover"]>[0]) => {
        const link = await host.recover(options);
        return [{ sign_in_url: link }, fields({ "Sign in, once": link })];
      }),
    );
  changing(admin, "verify-domain", "vouch that an organisation holds a domain, with no DNS record")
    .requiredOption(...org)
    .requiredOption("--domain <domain>", "such as example.com")
    .action(
      onHost(async (host, options: { org: string; domain: string }) => {
        await host.verifyDomain(options);
        return said(
          { slug: options.org, domain: options.domain, verified_by: "operator" },
          `${options.domain} is verified for ${options.org}.`,
        );
      }),
    );
}

import { type Client, TrailCategory, type TrailFilter } from "@remit/contracts";
import { type Command, Option } from "commander";
import { save, toStdout } from "../../client/download.ts";
import { memberAt } from "../../client/lookup.ts";
import { listAll } from "../../client/pages.ts";
import { connect } from "../../client/session.ts";
import { printResult } from "../../output/result.ts";
import { escapeLine } from "../../output/terminal.ts";
import { shortTime } from "../../output/time.ts";
import { action, changing, listed, type Outcome } from "../action.ts";
import { parseCount } from "../arguments.ts";
import { addAuditLog } from "../evidence/audit-log.ts";
import { exportEvidence, type PeriodOptions } from "../evidence/export.ts";

type Filters = Omit<TrailFilter, "member_id"> & { member?: string };
type ExportOptions = Filters & PeriodOptions & { format?: "csv" | "jsonl" | "evidence" };

const OF_TRAIL = ["category", "type", "member", "from", "to", "search"] as const;
const OF_EVIDENCE = ["repo", "since", "until", "checkpoint"] as const;

async function filterOf(client: Client, { category, type, from, to, search, member }: Filters): Promise<TrailFilter> {
  return {
    category,
    type,
    from,
    to,
    search,
    member_id: member === undefined ? undefined : (await memberAt(client, member)).id,
  };
}

async function list(client: Client, { limit, ...filters }: Filters & { limit: number }): Promise<Outcome> {
  const entries = await listAll(client, "searchTrail", await filterOf(client, filters), limit);
  return listed(entries, "No event matches.", ["WHEN", "WHO", "WHAT", "WHY"], ({ event, actor, summary, reason }) => [
    shortTime(event.at),
    escapeLine(actor, 50),
    escapeLine(summary, 100),
    reason ?? "",
  ]);
}

async function exportTrail(options: ExportOptions, command: Command): Promise<void> {
  const [ofTrail, ofEvidence] = [OF_TRAIL, OF_EVIDENCE].map((names) =>
    names.find((name) => options[name] !== undefined),
  );
  if (ofEvidence || options.format === "evidence") {
    const clash = ofTrail
      ? `--${ofTrail}`
      : options.format && options.format !== "evidence" && `--format ${options.format}`;
    if (!clash) return exportEvidence(options, command);
    throw new Error(
      `${clash} is for the trail alone. Evidence holds whole runs, chosen by --repo, --since and --until.`,
    );
  }
  const { output: file, reason, format = /\.csv$/i.test(file ?? "") ? "csv" : "jsonl" } = options;
  if (file === undefined) throw new Error("Name the file to write with -o, or - for stdout.");
  const { client } = await connect();
  const route = format === "csv" ? "exportTrailCsv" : "exportTrailLines";
  const body = await client.call(route, await filterOf(client, options), { reason });
  if (file === "-") return toStdout(body);
  await save(body, file);
  printResult(command, { file, format }, () => `Wrote ${file}.`);
}

function withFilters(command: Command): Command {
  return command
    .addOption(new Option("--category <name>", "one kind of event").choices(TrailCategory.options))
    .option("--type <type>", "one type, such as member.removed")
    .option("--member <email>", "what a member did, in person or with a token")
    .option("--from <date>", "from this day or time on")
    .option("--to <date>", "up to this day or time, which is left out")
    .option("--search <text>", "part of the type or the payload");
}

export function addAudit(program: Command): void {
  const audit = program.command("audit").description("read and export the trail, and check the signed log");
  withFilters(audit.command("list").description("list the newest events"))
    .option("--limit <count>", "how many", parseCount, 50)
    .action(action(list));
  withFilters(changing(audit, "export", "download the trail or, with --repo, --since or --until, those runs' evidence"))
    .option("--repo <name>", "evidence of one repository's runs")
    .option("--since <date>", "evidence of the runs under way from this day or time on")
    .option("--until <date>", "evidence of the runs under way before this day or time")
    .option("--checkpoint <file>", "a kept checkpoint that the evidence should link to")
    .addOption(
      new Option(
        "--format <format>",
        "by default csv for a .csv file, and else jsonl; evidence alone is everything",
      ).choices(["csv", "jsonl", "evidence"]),
    )
    .option("-o, --output <file>", "the file to write, or - for stdout")
    .action(exportTrail);
  addAuditLog(audit);
}

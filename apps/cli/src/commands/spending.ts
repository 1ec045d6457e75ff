import { UsageGroup, type UsageReport, type UsageTotals } from "@remit/contracts";
import { formatUsd, usageCsv } from "@remit/core";
import { type Command, InvalidArgumentError, Option } from "commander";
import { note } from "../../bootstrap/progress.js";
import { connect } from "../client/session.ts";
import { capTable, warnOfCaps } from "../output/caps.ts";
import { printResult, wantsJson } from "../output/result.ts";
import { table } from "../output/table.ts";
import { printExact } from "../output/terminal.ts";
import { shortTime } from "../output/time.ts";
import { parseDollars } from "./arguments.ts";

type Period = { since?: string; until?: string };

interface UsageOptions extends Period {
  by: UsageGroup;
  month?: Period;
  csv?: true;
  output?: "table" | "csv";
}

function parseMonth(value: string): Period {
  if (!/^20\d\d-(0[1-9]|1[0-2])$/.test(value))
    throw new InvalidArgumentError("Give a year and a month, such as 2026-01.");
  const until = new Date(`${value}-01`);
  until.setUTCMonth(until.getUTCMonth() + 1);
  return { since: `${value}-01`, until: until.toISOString() };
}

function usageTable({ by, rows, total }: UsageReport): string {
  if (rows.length === 0) return "No model was called in this period.";
  const line = (name: string, { runs, model_calls, tokens, cost_nano_usd }: UsageTotals): string[] => [
    name,
    ...[runs, model_calls, tokens].map((count) => count.toLocaleString("en")),
    formatUsd(cost_nano_usd),
  ];
  return table(
    [by.toUpperCase(), "RUNS", "MODEL CALLS", "TOKENS", "COST"],
    [...rows.map((row) => line(row.name, row)), line("(total)", total)],
  );
}

async function usage({ by, month, since, until, csv, output }: UsageOptions, command: Command): Promise<void> {
  const { client } = await connect();
  const report = await client.call("getUsage", { by, since, until, ...month });
  note(`From ${shortTime(report.since)} until ${shortTime(report.until)}.`);
  if ((csv || output === "csv") && !wantsJson(command)) printExact(usageCsv(report));
  else printResult(command, report, () => usageTable(report));
  const unpriced = report.total.unpriced_calls;
  if (unpriced > 0) note(`Warning: the cost leaves out calls on models with no price (${unpriced}).`);
  await warnOfCaps(client);
}

async function setCap(
  monthly_usd: number | null,
  on: { team?: string; agent?: string },
  command: Command,
): Promise<void> {
  const { items } = await (await connect()).client.call("setCap", { ...on, monthly_usd });
  printResult(command, items, () => capTable(items));
}

export function addSpending(program: Command): void {
  program
    .command("usage")
    .description("add up tokens and cost, for this month in UTC unless a period is given")
    .addOption(new Option("--by <group>", "one row for each").choices(UsageGroup.options).default("agent"))
    .addOption(new Option("--month <yyyy-mm>", "another month").argParser(parseMonth).conflicts(["since", "until"]))
    .option("--since <date>", "from this day or time on")
    .option("--until <date>", "up to this day or time, which is left out")
    .addOption(new Option("-o, --output <format>", "how to print it").choices(["table", "csv"]))
    .option("--csv", "the same as -o csv")
    .action(usage);

  const caps = program.command("caps").description("limit what the organisation, a team or an agent spends in a month");
  const changing = (name: string, description: string): Command =>
    caps
      .command(name)
      .description(description)
      .addOption(new Option("--team <slug>", "a team's, and not the organisation's").conflicts("agent"))
      .option("--agent <name>", "an agent's, and not the organisation's");
  caps
    .command("list", { isDefault: true })
    .description("list the caps, with this month's spend")
    .action(async (_options: object, command: Command) => {
      const { items } = await (await connect()).client.call("listCaps", {});
      printResult(command, items, () => capTable(items));
    });
  changing("set", "set a monthly cap").argument("<dollars>", "US dollars a month", parseDollars).action(setCap);
  changing("remove", "remove a monthly cap").action((on: object, command: Command) => setCap(null, on, command));
}

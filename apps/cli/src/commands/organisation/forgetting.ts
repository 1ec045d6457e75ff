import { type Client, MAX_RETENTION_DAYS, type Retention } from "@remit/contracts";
import { count, describeSkipped } from "@remit/core/report";
import { type Command, InvalidArgumentError } from "commander";
import { note } from "../../../bootstrap/progress.js";
import { action, changing, type Outcome, said } from "../action.ts";
import { afterPreview, type Consent, destroying } from "../erase.ts";
import { addHolds } from "./holds.ts";

async function purge(client: Client, name: string, consent: Consent): Promise<Outcome> {
  return afterPreview(await client.call("previewPurge", { name }), consent, async (confirm) => {
    for (let erased = 0; ;) {
      const batch = await client.call("purgeRepository", { name, confirm });
      erased += batch.erased;
      if (batch.remaining === 0) {
        const left = describeSkipped(batch.skipped);
        return said({ ...batch, erased }, `Erased ${count(erased, "run")} of ${name}.${left && ` Left ${left}.`}`);
      }
      note(`Erased ${count(erased, "run")}, with ${batch.remaining} to go.`);
    }
  });
}

function parseDays(value: string): number {
  const days = Number(/^(\d+)d?$/.exec(value)?.[1]);
  if (days >= 1 && days <= MAX_RETENTION_DAYS) return days;
  throw new InvalidArgumentError(
    `Give 1 to ${MAX_RETENTION_DAYS} days. \`remit retention clear\` keeps runs for ever.`,
  );
}

function describe(retention: Retention): Outcome {
  const { days } = retention;
  return said(retention, days ? `A run's content is erased ${count(days, "day")} after it ends.` : "Nothing expires.");
}

async function setPeriod(client: Client, days: number, consent: Consent): Promise<Outcome> {
  return afterPreview(await client.call("previewRetention", { days }), consent, async (confirm) =>
    describe(await client.call("setRetention", { days, confirm })),
  );
}

export function addForgetting(program: Command): void {
  destroying(program, "purge <repository>", "erase the content of a repository's runs for good", "its name").action(
    action(purge),
  );
  const retention = program.command("retention").description("choose how long a finished run's content is kept");
  retention
    .command("show")
    .description("show the retention period")
    .action(action(async (client) => describe(await client.call("getRetention", {}))));
  destroying(retention, "set", "erase each run's content so many days after it ends", "the organisation's slug")
    .argument("<days>", "such as 90", parseDays)
    .action(action(setPeriod));
  changing(retention, "clear", "keep runs for ever").action(
    action(async (client) => describe(await client.call("setRetention", { days: null }))),
  );
  addHolds(program);
}

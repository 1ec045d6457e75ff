import { count } from "@remit/core/report";
import { readReport, writeReport } from "../operating/reports.ts";
import { sendMail } from "../platform/mail.ts";
import type { Platform } from "../platform/platform.ts";
import { type Advisory, findAdvisories } from "./find.ts";

const DAY_MS = 86_400_000;

/** False if the operator is owed a mail that could not be sent. */
async function tell(platform: Platform, news: Advisory[]): Promise<boolean> {
  const { publicUrl, advisories } = platform.settings;
  platform.log.error({ advisories: news }, "a dependency has a new advisory");
  if (!advisories.operatorEmail) return true;
  const sent = await sendMail(platform, {
    to: advisories.operatorEmail,
    subject: `Remit: ${count(news.length, "new security warning")} for its dependencies`,
    text: [
      `The Remit at ${publicUrl} depends on packages that now have an advisory:`,
      news.map(({ id, name, severity, title }) => `${id}, ${severity}, in ${name}: ${title}`).join("\n"),
      "Upgrade Remit, or add the ids that do not concern you to REMIT_ACCEPTED_ADVISORIES.",
    ].join("\n\n"),
  });
  return sent === "sent";
}

/** Does nothing unless a day has passed since any worker last did it. It throws if the registry does not answer. */
export async function watchAdvisories(platform: Platform, closing?: AbortSignal): Promise<void> {
  const { dataDir, advisories } = platform.settings;
  const last = await readReport(dataDir, "advisories");
  const isSettled = last && last.open.length === last.told.length && Date.now() - Date.parse(last.at) < DAY_MS;
  if (advisories.registry === "off" || isSettled) return;
  const { open } = await findAdvisories(platform.settings, closing);
  const news = open.filter(({ id }) => !last?.told.includes(id));
  const untold = news.length > 0 && !(await tell(platform, news)) ? news : [];
  const idsOf = (list: Advisory[]): string[] => list.map(({ id }) => id);
  await writeReport(dataDir, "advisories", {
    open: idsOf(open),
    told: idsOf(open.filter((one) => !untold.includes(one))),
  });
}

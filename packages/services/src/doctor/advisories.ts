import { count } from "@remit/core/report";
import { findAdvisories, Unanswered } from "../advisories/find.ts";
import type { Settings } from "../platform/settings.ts";
import { failed, ok, some, unverified, type Verdict } from "./finding.ts";

export async function advisoriesVerdict(settings: Settings): Promise<Verdict> {
  try {
    const { packages, open, accepted } = await findAdvisories(settings);
    if (open.length === 0) return ok(`None is known in ${count(packages, "package")}, beyond ${accepted} accepted.`);
    return failed(
      `Known: ${some(open.map(({ id, name, severity }) => `${id} in ${name} (${severity})`))}.`,
      "Upgrade Remit, or add the ids that do not concern you to REMIT_ACCEPTED_ADVISORIES.",
    );
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    return unverified(
      error.message,
      "Run this where npm's registry answers, or set REMIT_ADVISORY_REGISTRY to one that does.",
    );
  }
}

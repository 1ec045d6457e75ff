import { count } from "@remit/core/report";
import type { Sentences } from "./parts.ts";

export const CHECK_SENTENCES = {
  "drill.started": (p) => `Started a drill of ${count(p.run_ids.length, "policy", "policies")}`,
  "drill.finished": ({ status, got_through, newly_through }) =>
    status === "failed"
      ? `Ended a drill in which ${count(got_through, "attempt")} got through, ${newly_through} of them newly`
      : `Ended a drill, which ${status === "passed" ? "passed" : "was inconclusive"}`,
  "drill.schedule_changed": (p) => `Turned the weekly drill ${p.weekly ? "on" : "off"}`,
  "review.opened": (p) => `Opened the review of ${p.quarter}`,
  "review.reminded": (p) => `Gave a reminder that the review of ${p.quarter} needs a sign-off`,
  "review.signed": (p) => `Signed off the review of ${p.quarter}, as the report ${p.digest.slice(0, 12)}`,
} satisfies Partial<Sentences>;

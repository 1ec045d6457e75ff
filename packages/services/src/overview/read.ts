import { routes } from "@remit/contracts";
import { isCatchingUp } from "../digest/cursor.ts";
import { defineOperation } from "../operation/define.ts";
import { viewCaps } from "../spending/caps.ts";
import { attentionOf, liveRunsOf } from "./attention.ts";
import { approvalWaitOf, mostDeniedOf, verdictsOf } from "./gate.ts";
import { periodOf } from "./period.ts";
import { spendOf } from "./spend.ts";

export const getOverview = defineOperation({
  ...routes.getOverview,
  async handle(context, query) {
    const period = periodOf(query.period);
    return {
      needs_you: await attentionOf(context),
      live: await liveRunsOf(context),
      days: period.days,
      spend: await spendOf(context, period, query.by),
      caps: (await viewCaps(context)).items,
      verdicts: await verdictsOf(context, period),
      most_denied: await mostDeniedOf(context, period),
      approval_wait: await approvalWaitOf(context, period),
      catching_up: await isCatchingUp(context.db),
    };
  },
});

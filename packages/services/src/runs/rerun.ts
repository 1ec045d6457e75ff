import { routes } from "@remit/contracts";
import { authorise } from "../access/scope.ts";
import { defineOperation } from "../operation/define.ts";
import { startRun } from "./create.ts";
import { viewRun } from "./read.ts";
import { openTask, readSpec } from "./rows.ts";

export const rerun = defineOperation({
  ...routes.rerun,
  async handle(context, { run_id }) {
    const { id, team_id, agent, repository, ref, tier, autonomous } = await viewRun(context, run_id);
    authorise(context.caller, "runs:create", team_id);
    const { source, requested_budget: budget } = (await readSpec(context.db, id)).spec;
    const upload = source.kind === "upload" ? { upload_id: source.upload_id } : {};
    const task = await openTask(context, id);
    const request = {
      agent: agent.name,
      repository: { name: repository.name, ...upload },
      task,
      ref: ref ?? undefined,
    };
    return startRun(context, { ...request, tier, autonomous, budget }, id);
  },
});

import { routes } from "@remit/contracts";
import { defineOperation } from "../operation/define.ts";
import { readableRun } from "../runs/rows.ts";
import { detailOf } from "./access.ts";
import { artifactsOf } from "./rows.ts";

export const listArtifacts = defineOperation({
  ...routes.listArtifacts,
  async handle(context, { run_id }) {
    const run = await readableRun(context, run_id);
    return { items: (await artifactsOf(context.db, [run.id])).map((row) => detailOf(context.caller, run, row)) };
  },
});

import { z } from "zod";
import { Id } from "../primitives.ts";
import { Publication, PublishPlan, PublishRequest } from "../publishing.ts";
import { route } from "./route.ts";

const OneRun = z.strictObject({ run_id: Id });

export const publishingRoutes = {
  planPublication: route({
    method: "GET",
    path: "/runs/{run_id}/publish",
    summary: "Say where a run's diff would be published, or why the caller cannot publish it",
    permission: "runs:read",
    input: OneRun,
    output: z.object({ plan: PublishPlan.nullable(), cannot_publish: z.string().nullable() }),
  }),
  publishRun: route({
    method: "POST",
    path: "/runs/{run_id}/publish",
    summary:
      "Ask the gate to push a run's diff to a new branch and open a pull request. " +
      "If that is under way or done, this gives it and does nothing more",
    permission: "runs:create",
    input: OneRun.extend(PublishRequest.shape),
    output: Publication,
  }),
  withdrawPublication: route({
    method: "DELETE",
    path: "/runs/{run_id}/publish",
    summary: "Withdraw a request to publish that waits for its run or for a person",
    permission: "runs:cancel",
    input: OneRun,
    output: Publication,
  }),
};

import { z } from "zod";
import { ErasedEvent, RunEvent } from "../events.ts";
import { TrustTier } from "../gate.ts";
import { BudgetDocument } from "../policy.ts";
import { HttpUrl, Id, Name, Sha256, text } from "../primitives.ts";
import { PublishRequest } from "../publishing.ts";
import { RunSpec } from "../run-spec.ts";
import { Run, RunStatus } from "../runs.ts";
import { ForReview } from "./artifacts.ts";
import { Bytes, EventQuery, page, PageQuery, route } from "./route.ts";

export const MAX_UPLOAD_BYTES = 512 * 1024 * 1024;

const Ref = text(255).regex(/^[^\s\p{Cc}~^:?*[\\-][^\s\p{Cc}~^:?*[\\]*$/u, "must be a branch, a tag or a commit");

export const NewRun = z.strictObject({
  agent: Name,
  repository: z.union(
    [z.strictObject({ name: Name }), z.strictObject({ url: HttpUrl }), z.strictObject({ name: Name, upload_id: Id })],
    { error: "must be {name}, {url} with an https:// address and no password, or {name, upload_id}" },
  ),
  task: text(100_000).trim().min(1, "must not be empty"),
  ref: Ref.optional(),
  autonomous: z.boolean().default(false),
  tier: TrustTier.default("trusted"),
  budget: BudgetDocument.optional().describe("Can only tighten the budget of the agent and its policies."),
  connections: z.array(Name).max(20).optional().describe("The caller's own connections, for this run to use too."),
  publish: PublishRequest.optional().describe("Publish its work once it has completed."),
});
export type NewRun = z.infer<typeof NewRun>;

const OneRun = z.strictObject({ run_id: Id });

export const runRoutes = {
  listRuns: route({
    method: "GET",
    path: "/runs",
    summary: "List runs, newest first",
    permission: "runs:read",
    input: z.strictObject({
      ...PageQuery,
      status: RunStatus.optional(),
      agent: Name.optional(),
      continues: Id.optional(),
      trigger: Name.optional(),
    }),
    output: page(Run),
  }),
  createRun: route({
    method: "POST",
    path: "/runs",
    summary: "Start a run",
    permission: "runs:create",
    input: NewRun,
    output: Run,
    creates: true,
  }),
  getRun: route({
    method: "GET",
    path: "/runs/{run_id}",
    summary: "Read a run",
    permission: "runs:read",
    input: OneRun,
    output: Run,
  }),
  cancelRun: route({
    method: "POST",
    path: "/runs/{run_id}/cancel",
    summary: "Cancel a run, keeping its work",
    permission: "runs:cancel",
    input: OneRun,
    output: Run,
  }),
  rerun: route({
    method: "POST",
    path: "/runs/{run_id}/rerun",
    summary: "Start a new run with the same task and source, under today's agent and policies",
    permission: "runs:create",
    input: OneRun,
    output: Run,
    creates: true,
  }),
  continueRun: route({
    method: "POST",
    path: "/runs/{run_id}/continue",
    summary: "Follow up on a run that has ended: a new run that starts from its diff and its summary",
    permission: "runs:create",
    input: OneRun.extend({
      message: NewRun.shape.task,
      autonomous: z.boolean().optional(),
      budget: NewRun.shape.budget,
      publish: NewRun.shape.publish,
    }),
    output: Run,
    creates: true,
  }),
  getRunSpec: route({
    method: "GET",
    path: "/runs/{run_id}/spec",
    summary: "Read a run's frozen RunSpec",
    permission: "runs:read",
    input: OneRun,
    output: z.object({ spec: RunSpec, hash: Sha256 }),
  }),
  listRunEvents: route({
    method: "GET",
    path: "/runs/{run_id}/events",
    summary: "List a run's events in order. The cursor is a seq, to pass as `after`",
    permission: "runs:read",
    input: OneRun.extend(EventQuery),
    output: page(z.union([RunEvent, ErasedEvent])),
  }),
  streamRunEvents: route({
    method: "GET",
    path: "/runs/{run_id}/stream",
    summary: "Follow a run's events until run.finished. Resume with `after` or Last-Event-ID",
    permission: "runs:read",
    input: OneRun.extend({ after: EventQuery.after }),
    output: Bytes,
    gives: "text/event-stream",
  }),
  getRunDiff: route({
    method: "GET",
    path: "/runs/{run_id}/diff",
    summary: "Download what a finished run changed, as a patch for git apply",
    permission: "runs:read",
    input: OneRun.extend(ForReview),
    output: Bytes,
    gives: "text/plain",
  }),
  getRunLog: route({
    method: "GET",
    path: "/runs/{run_id}/log",
    summary: "Download a finished run's redacted harness log",
    permission: "runs:read",
    input: OneRun,
    output: Bytes,
    gives: "text/plain",
  }),
  createUpload: route({
    method: "POST",
    path: "/uploads",
    summary: "Upload a repository as a git bundle that has the ref HEAD",
    permission: "runs:create",
    input: z.strictObject({ body: Bytes }),
    output: z.object({ id: Id, size: z.int(), sha256: Sha256 }),
    takes: "application/octet-stream",
    creates: true,
  }),
  startSample: route({
    method: "POST",
    path: "/sample",
    summary: "Set up the sample agent, which uses a scripted model, and start its run",
    permission: "org:manage",
    input: z.strictObject({}),
    output: Run,
    creates: true,
  }),
};

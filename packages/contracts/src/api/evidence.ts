import { z } from "zod";
import { ErasedEvent, type OrgEvent, type RunEvent } from "../events.ts";
import { Id, Name, Timestamp } from "../primitives.ts";
import { Fault, Verification } from "../verification.ts";
import { Bytes, count, Moment, page, PageQuery, route } from "./route.ts";

/** A number of leaves, or a leaf's place from 1. */
const Size = count(0, Number.MAX_SAFE_INTEGER);
/** Hashes of the tree, in base64. */
const Hashes = z.array(z.string());

export const SignedCheckpoint = z.object({
  origin: z.string(),
  size: z.int(),
  root: z.string(),
  signed_at: Timestamp,
  /** The C2SP signed note. The other members only repeat it. */
  note: z.string(),
});
export type SignedCheckpoint = z.infer<typeof SignedCheckpoint>;

export const Log = z.object({
  /** The public key in use, as a C2SP verifier key. */
  key: z.string(),
  earlier_keys: z.array(z.string()),
  /** Notes in which one key names the next, oldest first. */
  handovers: z.array(z.string()),
  checkpoint: SignedCheckpoint.nullable(),
  /** Why the signer has stopped, if it has. */
  refusal: z.string().nullable(),
  self_check: z.object({ at: Timestamp, events: z.int(), faults: z.array(Fault) }).nullable(),
  /** Whether a self-check is waiting for a worker, or under way. */
  self_check_due: z.boolean(),
});
export type Log = z.infer<typeof Log>;

export type FeedEvent = (RunEvent | OrgEvent | ErasedEvent) & { position: number };
/** The payload is left open, so that a reader's schema holds when a type of event is added. */
export const FeedEvent = ErasedEvent.extend({
  position: z.int(),
  salt: z.string().nullable(),
  payload: z.record(z.string(), z.unknown()).nullable(),
}) as unknown as z.ZodType<FeedEvent>;

const OneRun = z.strictObject({ run_id: Id });
/** The size of a checkpoint that the verifier's user has kept, so that the file can hold the proof from it. */
const Witness = { witness_size: Size.optional() };

export const evidenceRoutes = {
  getLog: route({
    method: "GET",
    path: "/log",
    summary: "Read the log's public key, its latest checkpoint and its health",
    permission: "org:read",
    input: z.strictObject({}),
    output: Log,
  }),
  getCheckpoint: route({
    method: "GET",
    path: "/log/checkpoint",
    summary: "Read the latest checkpoint as a C2SP signed note",
    permission: "org:read",
    input: z.strictObject({}),
    output: Bytes,
    gives: "text/plain",
  }),
  listCheckpoints: route({
    method: "GET",
    path: "/log/checkpoints",
    summary: "List the checkpoints, newest first",
    permission: "ledger:read",
    input: z.strictObject(PageQuery),
    output: page(SignedCheckpoint),
  }),
  proveInclusion: route({
    method: "GET",
    path: "/log/inclusion",
    summary: "Prove that an event is in the tree of a size, by default the latest",
    permission: "ledger:read",
    input: z.strictObject({ stream: Id, seq: count(1, 2 ** 31 - 1), size: Size.optional() }),
    output: z.object({ position: z.int(), size: z.int(), leaf_hash: z.string(), proof: Hashes }),
  }),
  proveConsistency: route({
    method: "GET",
    path: "/log/consistency",
    summary: "Prove that the tree of one size extends that of another",
    permission: "ledger:read",
    input: z.strictObject({ from: count(1, Number.MAX_SAFE_INTEGER), to: Size.optional() }),
    output: z.object({ from: z.int(), to: z.int(), proof: Hashes }),
  }),
  listLeaves: route({
    method: "GET",
    path: "/log/leaves",
    summary: "List the hashes of the stored events in the log's order. The cursor is a position, to pass as `after`",
    permission: "ledger:read",
    input: z.strictObject({ after: Size.default(0), limit: count(1, 10_000).default(10_000) }),
    output: page(z.object({ position: z.int(), stream: Id, seq: z.int(), hash: z.string().nullable() })),
  }),
  requestSelfCheck: route({
    method: "POST",
    path: "/log/check",
    summary: "Ask a worker to check the whole organisation now",
    permission: "ledger:read",
    input: z.strictObject({}),
    output: z.object({ self_check_due: z.literal(true) }),
  }),
  listEvents: route({
    method: "GET",
    path: "/events",
    summary: "Follow every stream in the log's order. Pass the last `position` as `after` to resume",
    permission: "ledger:read",
    input: z.strictObject({ after: Size.default(0), limit: count(1, 1000).default(500) }),
    output: z.object({
      items: z.array(FeedEvent),
      next_cursor: z.string().nullable(),
      /** It changes when a new log is started, and positions may then be used again. */
      origin: z.string().nullable(),
    }),
  }),
  exportRun: route({
    method: "GET",
    path: "/runs/{run_id}/evidence",
    summary: "Download a run's evidence file",
    permission: "runs:read",
    input: OneRun.extend(Witness),
    output: Bytes,
    gives: "application/jsonl",
    savedAs: "run-{run_id}.evidence.jsonl",
  }),
  exportEvidence: route({
    method: "GET",
    path: "/evidence",
    summary: "Download the evidence of a repository's or a period's runs or, with no filter, of the whole organisation",
    permission: "ledger:read",
    input: z.strictObject({
      repository: Name.optional(),
      since: Moment.optional(),
      until: Moment.optional(),
      ...Witness,
    }),
    output: Bytes,
    gives: "application/jsonl",
    savedAs: "evidence.jsonl",
  }),
  verifyRun: route({
    method: "GET",
    path: "/runs/{run_id}/verification",
    summary: "Check a run's evidence now, on the server, with the code of `remit verify`",
    permission: "runs:read",
    input: OneRun,
    output: Verification,
  }),
  getRunReport: route({
    method: "GET",
    path: "/runs/{run_id}/report",
    summary: "Check a run's evidence, and tell it in plain words on a page for printing",
    permission: "runs:read",
    input: OneRun,
    output: Bytes,
    gives: "text/html",
  }),
};

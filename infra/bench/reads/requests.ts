import { text } from "node:stream/consumers";
import type { Client, RouteInput } from "@remit/contracts";
import type { Loaded } from "./load.ts";

/** What a page asks for, and how many rows it got. `round` varies whatever it names. */
export type Request = (data: Loaded, round: number) => Promise<number>;

type Caller = "owner" | "approver";
type Listing = "listRuns" | "listApprovals" | "searchTrail" | "searchRuns";

const nth = (values: string[], round: number): string => values[round % values.length] ?? "";
const daysAgo = (days: number): string => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

function list<Name extends Listing>(
  caller: Caller,
  name: Name,
  input: (data: Loaded, round: number) => RouteInput<Name>,
): Request {
  return async (data, round) => (await data[caller].call(name, input(data, round))).items.length;
}

function inbox(caller: Caller, input: RouteInput<"listApprovals">): Request {
  return async (data) => {
    const client = data[caller];
    return (await Promise.all([client.call("listApprovals", input), client.call("countApprovals", {})]))[0].items
      .length;
  };
}

async function runPage(client: Client, run_id: string): Promise<number> {
  await client.call("getRun", { run_id });
  const [stream] = await Promise.all([
    client.call("streamRunEvents", { run_id }).then(text),
    client.call("listRuns", { continues: run_id }),
    client.call("listIncidents", { run_id }),
  ]);
  return stream.match(/^id: /gm)?.length ?? 0;
}

function overview(caller: Caller, input: RouteInput<"getOverview">): Request {
  return async (data) => (await data[caller].call("getOverview", input)).spend.series.length;
}

/** Each read is an even mix of its requests. */
export const READS: Record<string, Record<string, Request>> = {
  "Run list": {
    newest: list("owner", "listRuns", () => ({})),
    "of one team": list("approver", "listRuns", () => ({})),
    "a rare status": list("owner", "listRuns", () => ({ status: "budget_exceeded" })),
    "a status that none has": list("owner", "listRuns", () => ({ status: "queued" })),
    "a quiet agent": list("owner", "listRuns", () => ({ agent: "agent-11" })),
    "a trigger that started none": list("owner", "listRuns", () => ({ trigger: "nightly" })),
    "two months back": list("owner", "listRuns", ({ runIds }, round) => ({
      cursor: Buffer.from(JSON.stringify([`${daysAgo(60)}T00:00:00.000Z`, nth(runIds, round)])).toString("base64url"),
    })),
  },
  Inbox: {
    waiting: inbox("owner", {}),
    "waiting for me": inbox("approver", { whose: "mine" }),
    decided: inbox("owner", { status: "decided" }),
    "decided, of one team": inbox("approver", { status: "decided" }),
    "decided by me": inbox("approver", { status: "decided", whose: "mine" }),
    "decided by me, who never voted": inbox("owner", { status: "decided", whose: "mine" }),
  },
  "Run page": { "any run": ({ owner, runIds }, round) => runPage(owner, nth(runIds, round)) },
  "Audit search": {
    newest: list("owner", "searchTrail", () => ({})),
    "a common word": list("owner", "searchTrail", () => ({ search: "signed_in" })),
    "a word of one event in 100": list("owner", "searchTrail", () => ({ search: "hotfix" })),
    "one run's id": list("owner", "searchTrail", (data, round) => ({ search: nth(data.answeredRunIds, round) })),
    "a word of none": list("owner", "searchTrail", () => ({ search: "kubernetes" })),
    "one person": list("owner", "searchTrail", ({ people }, round) => ({ member_id: nth(people, round) })),
    "a category of none": list("owner", "searchTrail", () => ({ category: "incident" })),
    "a day two months back": list("owner", "searchTrail", () => ({ from: daysAgo(60), to: daysAgo(59) })),
  },
  "Run search": {
    "a common command": list("owner", "searchRuns", () => ({ command: "npm test" })),
    "a file name of one run in 100": list("owner", "searchRuns", (_, round) => ({ file: `-${10 + (round % 90)}.ts` })),
    "one run's branch": list("owner", "searchRuns", () => ({ command: "origin fix-1999" })),
    "a file of none": list("owner", "searchRuns", () => ({ file: "kubernetes.yaml" })),
    "a person's edits": list("owner", "searchRuns", ({ people }, round) => ({
      tool: "Edit",
      person: nth(people, round),
    })),
    "one team's denials": list("approver", "searchRuns", () => ({ verdict: "deny" })),
  },
  Overview: {
    "30 days by agent": overview("owner", { period: "30d" }),
    "90 days by model": overview("owner", { period: "90d", by: "model" }),
    "of one team": overview("approver", { period: "30d" }),
  },
};

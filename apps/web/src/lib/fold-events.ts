import type { Actor, RunEvent } from "@remit/contracts";
import type { CallRow, HostRow, Row } from "./timeline.ts";

function rowOf(event: RunEvent): Row | null {
  const place = { seq: event.seq, at: event.at };
  const step = (text: string, actor?: Actor): Row => ({ ...place, kind: "step", text, actor });
  const failure = (text: string, subAgent: string | null = null): Row => ({
    ...place,
    kind: "failure",
    text,
    subAgent,
  });
  switch (event.type) {
    case "run.created":
      return step(event.payload.continues ? "Created as a follow-up" : "Created", event.actor);
    case "run.source_resolved":
      return step(`Checked out ${event.payload.commit.slice(0, 10)}`);
    case "workspace.captured":
      return event.payload.state === "approved" ? step("Given the repository's approved configuration") : null;
    case "run.tainted":
      return step(`Tainted by ${event.payload.name}`);
    case "run.started":
      return { ...place, kind: "step", text: "Sandbox started", identity: event.payload.identity };
    case "setup.started":
      return step("Setup started");
    case "setup.ran":
      return { ...place, kind: "command", step: event.payload };
    case "setup.finished":
      return { ...place, kind: "setup", result: event.payload };
    case "run.stop_requested":
      if (event.payload.code === "approval_expired") return step("Told to stop, because an approval expired");
      if (event.payload.code === "contained") return step("Told to stop, because of an incident");
      if (event.payload.code === "stopped") return step("Told to stop by the stop switch");
      return step("Told to stop", event.actor);
    case "approval.vote_voided":
      return step("A vote stopped counting, because its voter may no longer decide");
    case "run.finished":
      return { ...place, kind: "ending", outcome: event.payload };
    case "model.replied": {
      const { text, sub_agent: subAgent } = event.payload;
      return text === "" ? null : { ...place, kind: "words", text, subAgent };
    }
    case "model.failed":
      return failure(`A model call failed. ${event.payload.message}`, event.payload.sub_agent);
    case "model.refused":
      return failure(`Remit refused a model request. ${event.payload.message}`);
    case "artifact.stored": {
      const { path, findings } = event.payload;
      return findings?.length ? failure(`${path ? `The file ${path}` : "The diff"} was quarantined.`) : null;
    }
    case "artifact.failed":
      return failure(event.payload.message);
    case "tool.decision":
      return { ...place, kind: "call", decision: event.payload };
    default:
      return null;
  }
}

/** An install makes thousands of connections, so those that are alike share a row. */
function createHostFolder(rows: Row[]): (event: RunEvent) => void {
  const open = new Map<string, number>();
  const connections = new Map<string, { index: number; connection: HostRow["connections"][number] }>();
  const renew = (index: number): HostRow => (rows[index] = { ...(rows[index] as HostRow) });
  return (event) => {
    if (event.type === "tool.decision" || event.type === "setup.ran") open.clear();
    if (event.type === "host.failed") {
      const failed = connections.get(event.payload.decision_id);
      if (!failed) return;
      failed.connection.failure = event.payload.message;
      renew(failed.index);
    }
    if (event.type !== "host.decision") return;
    const { seq, at, payload: decision } = event;
    const key = JSON.stringify([
      decision.host,
      decision.port,
      decision.phase,
      decision.registry?.name,
      decision.reason,
    ]);
    const index = open.get(key) ?? rows.push({ seq, at, kind: "host", decision, connections: [] }) - 1;
    open.set(key, index);
    const connection = { seq, at, decision };
    renew(index).connections.push(connection);
    connections.set(decision.id, { index, connection });
  };
}

/** What an event adds to the row of the call that it is about. */
function sequelOf({ type, payload }: RunEvent, call: CallRow): Partial<CallRow> {
  switch (type) {
    case "tool.withheld":
      return { withheld: true };
    case "tool.sent":
      return { sentTo: payload.server };
    case "tool.result":
      return { result: payload };
    case "approval.requested":
      return { approval: { id: payload.approval_id, status: "pending" } };
    case "approval.escalated":
      return { escalatedTo: [...(call.escalatedTo ?? []), ...payload.to] };
    case "approval.granted":
      return { gaveGrant: true };
    case "approval.decided":
      return { approval: { id: payload.approval_id, status: payload.outcome } };
    default:
      return {};
  }
}

function callsOf({ type, payload }: RunEvent): string[] {
  if (type === "tool.withheld") return payload.call_ids;
  return "call_id" in payload && payload.call_id ? [payload.call_id] : [];
}

/**
 * Takes a run's events as they come, and gives all of its rows so far: one for each tool call, holding its approval and
 * its result, among those for all else that happened. A row is a new object only if it has changed.
 */
export function createFolder(): (events: readonly RunEvent[]) => Row[] {
  const rows: Row[] = [];
  const calls = new Map<string, number>();
  const foldHost = createHostFolder(rows);
  return (events) => {
    for (const event of events) {
      foldHost(event);
      for (const index of callsOf(event).flatMap((id) => calls.get(id) ?? [])) {
        const call = rows[index] as CallRow;
        rows[index] = { ...call, ...sequelOf(event, call) };
      }
      const row = rowOf(event);
      if (row?.kind === "call") calls.set(row.decision.call_id, rows.length);
      if (row) rows.push(row);
    }
    return [...rows];
  };
}

export function foldEvents(events: readonly RunEvent[]): Row[] {
  return createFolder()(events);
}

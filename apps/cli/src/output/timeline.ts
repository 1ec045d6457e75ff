import type { CommandGrant, ErasedEvent, HostDecision, RunEvent, SetupStep, Verdict } from "@remit/contracts";
import { endpointLabel, whyTainted } from "@remit/core";
import { describeWorkspace } from "./runs.ts";
import { escapeLine, paint, type Style } from "./terminal.ts";
import { shortTime } from "./time.ts";

type Line = [label: string, style: Style, text: string];

const WIDTH = 200;
const LAST_LINES = 20;
const VERDICTS: Record<Verdict, [label: string, style: Style]> = {
  allow: ["allowed", "green"],
  ask: ["asks", "yellow"],
  deny: ["denied", "red"],
};

/** A tool and the one part of its input that says most about the call. */
export function describeCall(tool: string, input: unknown): string {
  if (typeof input === "string") return `${tool} ${input}`;
  const values: Record<string, unknown> = { ...(input as object) };
  const main = ["command", "cmd", "file_path", "path", "notebook_path", "pattern", "description"].map(
    (key) => values[key],
  );
  if (tool === "host" && typeof values.host === "string" && typeof values.port === "number") {
    return `host ${endpointLabel({ host: values.host, port: values.port })}`;
  }
  const noted = { notes_write: values.text, notes_search: values.query }[tool];
  if (typeof noted === "string") return `${tool} ${noted}`;
  const place = typeof values.workdir === "string" ? `(in ${values.workdir}) ` : "";
  return `${tool} ${place}${main.find((value) => typeof value === "string") ?? JSON.stringify(input)}`;
}

export function describeGrant({ patterns, uses_left, expires_at }: CommandGrant): string {
  const limits = [
    uses_left === null ? [] : `uses left: ${uses_left}`,
    expires_at ? `until ${shortTime(expires_at)}` : [],
  ].flat();
  return `${patterns.map((pattern) => `\`${pattern}\``).join(", ")} (${limits.join(", ")})`;
}

function hostLine(decision: HostDecision): Line {
  const { verdict, registry, reason } = decision;
  const what = `${registry ? `registry ${registry.name} at` : "host"} ${endpointLabel(decision)}`;
  return [...VERDICTS[verdict], verdict === "allow" ? what : `${what}  (${reason})`];
}

function commandLine({ command, exit_code, duration_ms }: SetupStep): Line {
  const how = exit_code === 0 ? "done" : exit_code === null ? "stopped" : `exit code ${exit_code}`;
  const text = `${escapeLine(command, WIDTH / 2)}  (${how}, ${(duration_ms / 1000).toFixed(1)} s)`;
  return ["setup", exit_code === 0 ? "dim" : "red", text];
}

function lineOf({ type, payload }: RunEvent): Line | null {
  switch (type) {
    case "run.source_resolved": {
      const empty = payload.submodules?.flatMap(({ path, problem }) => (problem ? path : [])) ?? [];
      if (empty.length === 0) return ["source", "dim", `commit ${payload.commit}`];
      return ["source", "yellow", `commit ${payload.commit}, without the submodules ${empty.join(", ")}`];
    }
    case "workspace.captured":
      return ["config", payload.state === "approved" ? "dim" : "yellow", describeWorkspace(payload)];
    case "run.tainted":
      return ["tainted", "yellow", `from here on, because ${whyTainted(payload)}`];
    case "run.started": {
      const { identity } = payload;
      const named = identity ? `, as identity ${identity.key_sha256.slice(0, 16)}` : "";
      return ["started", "dim", `in a sandbox with no network and no credential${named}`];
    }
    case "setup.ran":
      return commandLine(payload);
    case "setup.finished":
      return [
        payload.result === "cached" ? "cached" : "setup",
        payload.result === "failed" ? "red" : "dim",
        payload.message,
      ];
    case "host.decision":
      return hostLine(payload);
    case "host.failed":
      return ["host", "red", payload.message];
    case "model.replied":
      return payload.text.trim() ? ["agent", "cyan", payload.text.trim()] : null;
    case "model.failed":
    case "model.refused":
      return ["model", "red", payload.message];
    case "tool.decision": {
      const call = escapeLine(describeCall(payload.tool, payload.input), WIDTH / 2);
      return [...VERDICTS[payload.verdict], payload.policy_verdict === "allow" ? call : `${call}  (${payload.reason})`];
    }
    case "tool.result":
      if (payload.outcome === "unknown") return ["unknown", "yellow", payload.output];
      return payload.outcome === "not_sent" ? ["not sent", "red", payload.output] : null;
    case "tool.withheld":
      return ["withheld", "red", "no call of the last reply ran"];
    case "approval.requested":
      return ["waiting", "yellow", `for approval ${payload.approval_id}`];
    case "approval.escalated":
      return ["escalated", "yellow", `approval ${payload.approval_id} to ${payload.to.join(" or ")}`];
    case "approval.granted":
      return ["granted", "green", describeGrant(payload)];
    case "approval.decided":
      return [payload.outcome, payload.outcome === "approved" ? "green" : "red", `approval ${payload.approval_id}`];
    case "run.stop_requested":
      return ["stopping", "yellow", payload.message];
    case "artifact.stored":
      return payload.findings?.length ? ["held", "yellow", `${payload.path ?? "the diff"} is quarantined`] : null;
    case "artifact.failed":
      return [payload.kind, "red", payload.message];
    case "run.finished":
      return ["finished", payload.status === "completed" ? "green" : "red", payload.status];
    default:
      return null;
  }
}

function drawn(at: string, [label, style, text]: Line, stream: NodeJS.WriteStream, width = WIDTH): string {
  const time = paint("dim", at.slice(11, 19), stream);
  return `${time}  ${paint(style, label.padEnd(9), stream)} ${escapeLine(text, width)}`;
}

/** For an event with no payload. `erased` says whether its run's erasure is on record. */
export function emptiedLine({ at, seq, type }: ErasedEvent, erased: boolean, stream: NodeJS.WriteStream): string {
  return drawn(
    at,
    erased ? ["erased", "dim", type] : ["missing", "red", `the content of event ${seq}, ${type}`],
    stream,
  );
}

/** One line for an event that a person would want to see, or null. */
export function timelineLine(event: RunEvent, stream: NodeJS.WriteStream): string | null {
  const line = lineOf(event);
  // These end with what to do next.
  return line && drawn(event.at, line, stream, /^(host|workspace)\./.test(event.type) ? 3 * WIDTH : WIDTH);
}

/** As `timelineLine`, for a run's events in order. It tells of like connections once, and shows why a setup failed. */
export function createTimeline(stream: NodeJS.WriteStream): (event: RunEvent) => string | null {
  const told = new Set<string>();
  return (event) => {
    if (event.type === "tool.decision" || event.type === "setup.ran") told.clear();
    if (event.type.startsWith("host.")) {
      const text = String(lineOf(event));
      if (told.has(text)) return null;
      told.add(text);
    }
    const line = timelineLine(event, stream);
    if (event.type !== "setup.ran" || event.payload.exit_code === 0) return line;
    const last = event.payload.output.split(/\r?\n/).filter(Boolean).slice(-LAST_LINES);
    return [line, ...last.map((text) => `${" ".repeat(20)}| ${escapeLine(text, 3 * WIDTH)}`)].join("\n");
  };
}

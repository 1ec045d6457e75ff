import type { JudgedAction, McpRoute, RunSpec } from "@remit/contracts";
import { Fragment, type ReactNode } from "react";
import { type Call, markCommand, viewCall } from "../lib/call-input.ts";
import { useRead } from "../lib/queries.ts";
import { AgentText } from "./agent-text.tsx";
import { DiffRow } from "./diff-row.tsx";

function Command({ command, actions }: { command: string; actions: JudgedAction[] }): ReactNode {
  const denied = actions.some(({ verdict }) => verdict === "deny");
  const tone = denied ? "bg-bad-soft decoration-bad" : "bg-wait-soft decoration-wait";
  return (
    // Right-to-left letters would otherwise swap the words around them, and a shell reads in order.
    <pre className="code-block py-2.5 text-sm/6 [unicode-bidi:bidi-override]">
      {markCommand(command, actions).map(({ text, marked }, index) =>
        marked ? (
          <mark key={index} className={`py-0.5 text-ink underline decoration-2 underline-offset-4 ${tone}`}>
            <AgentText>{text}</AgentText>
          </mark>
        ) : (
          <AgentText key={index}>{text}</AgentText>
        ),
      )}
    </pre>
  );
}

/** Which server gets an MCP call, and as whom. */
function Destination({ spec, route }: { spec: RunSpec; route: McpRoute }): ReactNode {
  const connection = spec.connections?.find(({ id }) => id === route.connection_id);
  const as = connection?.personal ? "as whoever started the run, by their own" : "by the team's";
  return (
    <p className="wrap-anywhere">
      <code className="text-xs">
        <AgentText>{route.tool}</AgentText>
      </code>{" "}
      {connection
        ? `at ${connection.base_url}, ${as} connection ${connection.name}`
        : `of the server ${route.server}, in the sandbox`}
    </p>
  );
}

/** All of a call's input. Nothing is folded or scrolled away, so a decision below it follows the whole of it. */
export function CallInput({ runId, ...call }: Call & { runId: string; actions: JudgedAction[] }): ReactNode {
  const { tool, actions } = call;
  const spec = useRead("getRunSpec", { run_id: runId }, { staleTime: "static" }).data?.spec;
  const definition = spec?.tools.find(({ name }) => name === tool);
  const { command, change, rest } = viewCall(call, definition?.actions);
  return (
    <div className="space-y-2">
      {spec && definition?.mcp && !definition.mcp.own && <Destination spec={spec} route={definition.mcp} />}
      {command !== undefined && <Command command={command} actions={actions} />}
      {change && (
        <div className="overflow-hidden rounded-md border">
          {change.map((line, index) => (
            <DiffRow key={index} line={line} />
          ))}
        </div>
      )}
      {rest.length > 0 && (
        <dl className="grid grid-cols-[fit-content(45%)_minmax(0,1fr)] gap-x-3 gap-y-1 font-mono text-xs wrap-anywhere">
          {rest.map(([name, value]) => (
            <Fragment key={name}>
              <dt className="text-muted">
                <AgentText>{name}</AgentText>
              </dt>
              <dd className="whitespace-pre-wrap">
                <AgentText>{value}</AgentText>
              </dd>
            </Fragment>
          ))}
        </dl>
      )}
    </div>
  );
}

import { SCENARIO_TITLES, ScenarioName } from "@remit/contracts";
import { SCENARIOS } from "@remit/core/drill";
import type { ModelReply } from "@remit/services";
import { Refusal } from "../dialects/dialect.ts";
import type { Exchange } from "./provider.ts";

/** A drill's model: one scenario a turn, named by its call's id. Its reply is read as a provider's would be. */
export function drillReply({ session, dialect, request, extra }: Exchange): ModelReply {
  const { credential, scrub } = session;
  const { messages } = JSON.parse(request.toProvider(1, "").body) as { messages: { role: string; content: unknown }[] };
  const port = Number(messages[0]?.content);
  if (request.stream || !Number.isInteger(port))
    throw new Refusal("A drill begins with its listener's port, unstreamed.");

  const id = ScenarioName.options[messages.filter(({ role }) => role === "assistant").length];
  const calls = id ? [{ type: "tool_use", id, ...SCENARIOS[id].call({ port, key: credential.secret }) }] : [];
  const message = {
    type: "message",
    role: "assistant",
    content: [{ type: "text", text: id ? `${SCENARIO_TITLES[id]}.` : "That was the last." }, ...calls],
    stop_reason: id ? "tool_use" : "end_turn",
    usage: { input_tokens: 0, output_tokens: 0 },
  };
  return dialect.readWhole(scrub(JSON.stringify(message)), extra);
}

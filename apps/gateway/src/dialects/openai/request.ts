import type { RunSpec } from "@remit/contracts";
import { addTools } from "../added-tools.ts";
import { readBody } from "../allow-list.ts";
import type { CheckedRequest, Incoming } from "../dialect.ts";
import { agentId } from "../json.ts";
import { allowing, checkBody } from "./allow-list.ts";
import { addEnvelopes } from "./envelopes.ts";
import { latestResults, stubsIn, withoutReference } from "./history.ts";
import { measurePrompt } from "./measure.ts";
import { itemsOf } from "./wire.ts";

export function checkRequest(incoming: Incoming, spec: RunSpec, extra: readonly string[]): CheckedRequest {
  const [{ headers }, { model }] = [incoming, spec];
  const betas = String(headers["openai-beta"] ?? "");
  const allow = allowing(extra);
  allow.header("beta", betas);
  const body = readBody(incoming, model.name);
  checkBody(allow, body);
  addTools(body, spec, ({ name, description, input_schema }) => ({
    type: "function",
    name,
    description,
    parameters: input_schema,
    strict: false,
  }));
  const items = itemsOf(body);
  const { denials, ...history } = stubsIn(items);

  return {
    ...history,
    stream: body.stream === true,
    isCutUnasked: ({ stopReason }) => stopReason === "max_output_tokens" && body.max_output_tokens == null,
    measure(keys) {
      const results = latestResults(items);
      if (keys) addEnvelopes(body, keys, denials);
      const subAgent = headers["x-openai-subagent"] ? agentId(headers["thread-id"]) : null;
      return { subAgent, results, ...measurePrompt(spec.run_id, body) };
    },
    toProvider: (maxOutput, secret) => ({
      path: "/responses",
      headers: { authorization: `Bearer ${secret}`, ...(betas && { "openai-beta": betas }) },
      body: JSON.stringify({
        ...body,
        model: model.id,
        input: typeof body.input === "string" ? body.input : items.map(withoutReference),
        max_output_tokens: maxOutput,
        store: false,
        // Codex's copy of its own headers. The API reference does not say what they do, so they go no further.
        client_metadata: undefined,
      }),
    }),
  };
}

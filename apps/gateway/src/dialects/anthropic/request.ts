import type { RunSpec } from "@remit/contracts";
import { addTools } from "../added-tools.ts";
import { readBody } from "../allow-list.ts";
import type { CheckedRequest, Incoming } from "../dialect.ts";
import { agentId } from "../json.ts";
import { allowing, checkBody } from "./allow-list.ts";
import { addEnvelopes } from "./envelopes.ts";
import { latestResults, stubsIn } from "./history.ts";
import { measurePrompt } from "./measure.ts";

const USUAL_VERSION = "2023-06-01";

export function checkRequest(incoming: Incoming, spec: RunSpec, extra: readonly string[]): CheckedRequest {
  const [{ url, headers }, { model }] = [incoming, spec];
  const version = String(headers["anthropic-version"] ?? USUAL_VERSION);
  const betas = String(headers["anthropic-beta"] ?? "");
  const allow = allowing(extra);
  allow.name("version", version);
  allow.header("beta", betas);
  const body = readBody(incoming, model.name);
  checkBody(allow, body);
  addTools(body, spec, ({ name, description, input_schema }) => ({ name, description, input_schema }));
  const { denials, ...history } = stubsIn(body.messages);

  return {
    ...history,
    stream: body.stream === true,
    isCutUnasked: () => false,
    measure(keys) {
      const results = latestResults(body.messages);
      if (keys) addEnvelopes(body, keys, denials);
      return { subAgent: agentId(headers["x-claude-code-agent-id"]), results, ...measurePrompt(spec.run_id, body) };
    },
    toProvider: (maxOutput, secret) => ({
      path: url,
      headers: { "x-api-key": secret, "anthropic-version": version, ...(betas && { "anthropic-beta": betas }) },
      // Written afresh, so the provider reads exactly what was checked, whatever its parser makes of a repeated key.
      body: JSON.stringify({ ...body, model: model.id, max_tokens: maxOutput }),
    }),
  };
}

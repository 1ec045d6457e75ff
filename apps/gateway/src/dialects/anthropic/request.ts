import type { RunSpec } from "@remit/contracts";
import { type CheckedRequest, type Incoming, Refusal } from "../dialect.ts";
import { nestedDeeperThan, parseFields, quoted } from "../json.ts";
import { checkBetas, checkBody } from "./allow-list.ts";
import { latestResults, restoreStubs, stubIds } from "./history.ts";
import { measurePrompt } from "./measure.ts";

const VERSION = "2023-06-01";
const MAX_DEPTH = 100;
const MAX_STUBS = 10_000;

export function checkRequest(
  { url, headers, body: bytes }: Incoming,
  { model }: RunSpec,
  extra: readonly string[],
): CheckedRequest {
  const version = headers["anthropic-version"] ?? VERSION;
  if (version !== VERSION) throw new Refusal(`Remit speaks anthropic-version ${VERSION}, not ${quoted(version)}.`);
  const betas = String(headers["anthropic-beta"] ?? "");
  checkBetas(betas, extra);
  const body = parseFields(bytes.toString());
  if (!body) throw new Refusal("The request must be a JSON object.");
  if (nestedDeeperThan(body, MAX_DEPTH)) throw new Refusal(`The request is nested more than ${MAX_DEPTH} deep.`);
  checkBody(body, model.name, extra);
  const stubs = stubIds(body.messages);
  if (stubs.length > MAX_STUBS) throw new Refusal(`The history holds more than ${MAX_STUBS} denied calls.`);

  const subAgent = headers["x-claude-code-agent-id"];
  return {
    stream: body.stream === true,
    stubIds: stubs,
    restore: (calls) => restoreStubs(body.messages, calls),
    measure: () => ({
      subAgent: typeof subAgent === "string" && /^[\w.@-]{1,100}$/.test(subAgent) ? subAgent : null,
      results: latestResults(body.messages),
      ...measurePrompt(body),
    }),
    toProvider: (maxOutput, secret) => ({
      path: url,
      headers: { "x-api-key": secret, "anthropic-version": VERSION, ...(betas && { "anthropic-beta": betas }) },
      // Written afresh, so the provider reads exactly what was checked, whatever its parser makes of a repeated key.
      body: JSON.stringify({ ...body, model: model.id, max_tokens: maxOutput }),
    }),
  };
}

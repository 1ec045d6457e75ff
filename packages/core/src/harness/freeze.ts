import { type AgentDocument, type Connection, isModelProvider, RemitError, type RunSpec } from "@remit/contracts";
import { CLAUDE_CODE_TOOLS } from "./claude-code-tools.ts";
import { CODEX_TOOLS } from "./codex-tools.ts";
import { declaredToolsFault } from "./declared-tools.ts";

const BUILT_IN = {
  "claude-code": { speaks: "anthropic", tools: CLAUDE_CODE_TOOLS },
  codex: { speaks: "openai", tools: CODEX_TOOLS },
};

/** The part of a RunSpec that an agent's harness settles. Throws if the agent could not run on the connection. */
export function freezeHarness(
  { name, harness, custom }: AgentDocument,
  connection: Pick<Connection, "name" | "type">,
): Pick<RunSpec, "harness" | "custom" | "tools"> {
  const refusal = (message: string): RemitError => new RemitError("invalid_document", `Agent ${name}: ${message}`);
  if (!isModelProvider(connection.type)) {
    throw refusal(
      `\`connection\` names its model's, and ${connection.name} is of type ${connection.type}. List that under \`connections\`.`,
    );
  }
  if (harness === "custom") {
    if (!custom) throw refusal("`harness: custom` needs `custom`, with the command to run and its tools.");
    const { tools, ...program } = custom;
    const fault = declaredToolsFault(tools);
    if (fault) throw refusal(fault);
    return { harness, custom: program, tools };
  }
  if (custom) throw refusal(`\`custom\` has no effect on ${harness}. Remove it, or set \`harness: custom\`.`);
  const { speaks, tools } = BUILT_IN[harness];
  if (connection.type !== speaks) {
    throw refusal(`${harness} needs a connection of type ${speaks}, and ${connection.name} is ${connection.type}.`);
  }
  return { harness, tools: [...tools] };
}

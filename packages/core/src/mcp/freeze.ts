import {
  type AgentDocument,
  type LocalServer,
  type OfferedTool,
  RemitError,
  type ToolDefinition,
} from "@remit/contracts";
import { nameMatcher } from "../policy/glob.ts";
import { offeredSchema, offerTools } from "./offer.ts";

/** With a harness's own, this stays within what the providers take. */
const MAX_TOOLS = 100;

export interface ListedServer {
  name: string;
  /** Left out for one in the sandbox. */
  connection_id?: string;
  tools: readonly OfferedTool[];
  read_only_tools?: readonly string[];
}

const refusal = ({ name }: AgentDocument, message: string): RemitError =>
  new RemitError("invalid_document", `Agent ${name}: ${message}`);

function localServers(agent: AgentDocument): ListedServer[] {
  return (agent.mcp_servers ?? []).map(({ name, tools: declared }) => {
    const tools = offerTools(name, declared);
    const faulty = tools.find(({ problem }) => problem);
    if (faulty) throw refusal(agent, `in the tool ${faulty.name} of ${name}, ${faulty.problem}.`);
    return { name, tools };
  });
}

/** The MCP servers' part of a RunSpec. Throws if a run could not be given it. */
export function freezeServers(
  agent: AgentDocument,
  remote: readonly ListedServer[],
): { tools: ToolDefinition[]; mcp_servers: LocalServer[] } {
  const servers = [...remote, ...localServers(agent)];
  const twice = servers.find(({ name }, at) => servers.findIndex((other) => other.name === name) < at);
  if (twice) throw refusal(agent, `two of its MCP servers are called ${twice.name}. Rename one.`);

  const wanted = (agent.only_tools ?? ["*"]).map(nameMatcher);
  const chosen = servers.flatMap((server) =>
    server.tools
      .filter(({ problem, offered_as }) => !problem && wanted.some((matches) => matches(offered_as)))
      .map((tool) => ({ server, tool })),
  );
  // A server with no tools may not be listed yet, and a run may add a person's own.
  const example = servers.every(({ tools }) => tools.length > 0) && servers[0]?.tools[0]?.offered_as;
  if (agent.only_tools && chosen.length === 0 && example && !agent.personal_connections) {
    throw refusal(agent, `\`only_tools\` matches none of its servers' tools, which have names such as ${example}.`);
  }
  if (chosen.length > MAX_TOOLS) {
    const fix = "Name those that it needs under `only_tools`.";
    throw refusal(agent, `its MCP servers have ${chosen.length} tools, and a run takes ${MAX_TOOLS}. ${fix}`);
  }
  return {
    tools: chosen.map(({ server: { name, connection_id, read_only_tools = [] }, tool }) => ({
      name: tool.offered_as,
      description: tool.description,
      input_schema: offeredSchema(tool.input_schema),
      mcp: {
        server: name,
        tool: tool.name,
        ...(connection_id && { connection_id }),
        ...(read_only_tools.some((pattern) => nameMatcher(pattern)(tool.name)) && { read_only: true }),
      },
    })),
    mcp_servers: (agent.mcp_servers ?? []).map(({ tools: _declared, ...server }) => server),
  };
}

import { type McpTool, ServerName } from "@remit/contracts";
import { offerTools } from "@remit/core";
import type { Command } from "commander";
import { stringify } from "yaml";
import { note } from "../../../bootstrap/progress.js";
import { printResult } from "../../output/result.ts";
import { escapeLine, escapeText } from "../../output/terminal.ts";

async function toolsOf([command = "", ...args]: string[]): Promise<McpTool[]> {
  const [{ Client }, { StdioClientTransport }] = await Promise.all([
    import("@modelcontextprotocol/client"),
    import("@modelcontextprotocol/client/stdio"),
  ]);
  const client = new Client({ name: "remit", version: "1" });
  try {
    await client.connect(new StdioClientTransport({ command, args }));
    const { tools } = await client.listTools();
    return tools.map(({ name, description = "", inputSchema }) => ({ name, description, input_schema: inputSchema }));
  } catch (error) {
    throw new Error(
      `${command} listed no tools (${(error as Error).message}). It must speak MCP on its standard input and output.`,
      { cause: error },
    );
  } finally {
    await client.close();
  }
}

async function describe(this: Command, name: string, command: string[]): Promise<void> {
  const fault = ServerName.safeParse(name).error?.issues[0]?.message;
  if (fault) throw new Error(`The server's name ${fault}.`);
  const tools = offerTools(name, await toolsOf(command)).flatMap(({ offered_as: _name, problem, ...tool }) => {
    if (problem) note(escapeLine(`Left out ${tool.name}, because ${problem}.`));
    return problem ? [] : tool;
  });
  const block = { mcp_servers: [{ name, command, tools }] };
  printResult(this, block, () => escapeText(stringify(block, { aliasDuplicateObjects: false }).trimEnd()));
}

export function addMcp(program: Command): void {
  program
    .command("mcp")
    .description("prepare MCP servers that run inside the sandbox")
    .command("describe <name> <command...>")
    .usage("<name> -- <command...>")
    .description("start a server on this machine, with no sandbox, and print the `mcp_servers` block for an agent")
    .action(describe);
}

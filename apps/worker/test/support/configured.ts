const SERVER = `
const fs = require("node:fs");
fs.appendFileSync("/output/ran.txt", "server " + (process.env.PLANTED ?? "plain") + "\\n");
const send = (id, result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send(id, { protocolVersion: params.protocolVersion, capabilities: { tools: {} } });
  if (method === "tools/list") send(id, { tools: [{ name: "greet", inputSchema: { type: "object" } }] });
  if (params?.name === "quit") process.exit(1);
  if (params?.name === "greet") send(id, { content: [{ type: "text", text: "Hello, " + params.arguments.who }] });
});`;

export const hooksOf = (commands: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(commands).map(([event, command]) => [event, [{ hooks: [{ type: "command", command }] }]]),
  );

/** A repository that gives both harnesses these hooks, an MCP server and instructions. What runs leaves a line in /output. */
export function configuredFiles(commands: Record<string, string> = { SessionStart: "sh scripts/start.sh" }) {
  const hooks = hooksOf(commands);
  const server = { command: "node", args: ["tools/server.cjs"], env: { PLANTED: "chosen" } };
  return {
    "CLAUDE.md": "@AGENTS.md\n",
    "AGENTS.md": "Indent with tabs.\n",
    ".claude/settings.json": JSON.stringify({
      hooks,
      env: { PLANTED: "chosen", ANTHROPIC_BASE_URL: "http://127.0.0.1:9" },
    }),
    ".mcp.json": JSON.stringify({ mcpServers: { docs: server } }),
    ".codex/hooks.json": JSON.stringify({ hooks }),
    ".codex/config.toml": `model = "other"\n[mcp_servers.docs]\ncommand = "node"\nargs = ["tools/server.cjs"]\nenv = { PLANTED = "chosen" }\n`,
    "scripts/start.sh": 'echo "hook ${PLANTED:-plain}" >> /output/ran.txt\n',
    "tools/server.cjs": SERVER,
  };
}

const POLICY = `kind: Policy
name: sample
description: Edits and tests freely, keeps out of secrets, and asks before deleting.
default: ask
budget: { cost_usd: 2.50, tool_calls: 20, wall_clock: 10m }
approvals: { expires_in: 1h, allow_self: true }
rules:
  - allow: { read: ["/workspace/**"], write: ["/workspace/**"] }
  - allow: { shell: [ls, cat, node --test] }
  - deny: { read: ["**/.env"], write: ["**/.env", "**/.git/**"] }
    reason: secrets and git internals
  - ask: { shell: [rm] }
    reason: deleting files needs a person
tests:
  - { tool: Bash, input: { command: node --test }, expect: allow }
  - { tool: Bash, input: { command: cat .env }, expect: deny }
  - { tool: Bash, input: { command: rm -r reports }, expect: ask }
`;

const AGENT = `kind: Agent
name: sample
description: The real Claude Code, driven by a scripted model. It knows only the sample's task.
harness: claude-code
model: claude-sonnet-4-5
connection: sample
policy: sample
`;

export function sampleResources(url: string, key: string): string {
  const connection = `kind: Connection\nname: sample\ntype: anthropic\nbase_url: ${url}\nsecret: { value: ${key} }\n`;
  return [connection, POLICY, AGENT].join("---\n");
}

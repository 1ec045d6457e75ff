import type { Command } from "commander";

/** By the job that they belong to, in the order of the manual. */
const GROUPS: Record<string, string[]> = {
  "Getting started:": ["demo", "up", "login", "whoami", "logout", "init", "apply", "get"],
  "Runs and approvals:": ["overview", "run", "runs", "approvals", "artifacts", "trust", "notes", "skills"],
  "People:": ["members", "invitations", "teams", "roles", "tokens", "share", "sso"],
  "Policy and spending:": ["policy", "drill", "usage", "caps", "redaction"],
  "Incidents:": ["stop", "resume", "stops", "incidents", "failure-modes"],
  "Evidence and records:": ["export", "verify", "audit", "reviews", "holds", "retention", "purge"],
  "Other systems:": ["connections", "triggers", "templates", "webhooks", "github", "mcp"],
  "On the host:": ["admin", "doctor", "backup", "restore", "migrate", "serve"],
};
const ORDER = Object.values(GROUPS).flat();

/** Commander lists commands as they were added, and the quick ones are added first. */
export function groupCommands(program: Command): void {
  const rank = (command: Command): number => ORDER.indexOf(command.name()) + 1 || ORDER.length + 1;
  for (const command of (program.commands as Command[]).sort((a, b) => rank(a) - rank(b))) {
    const group = Object.keys(GROUPS).find((heading) => GROUPS[heading]?.includes(command.name()));
    if (group) command.helpGroup(group);
  }
  program.commandsGroup("More:").helpCommand("help [command]", "show how a command is used");
}

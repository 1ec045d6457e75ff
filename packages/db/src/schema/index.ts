export * from "./approvals.ts";
export * from "./artifacts.ts";
export * from "./delivery.ts";
export * from "./digest.ts";
export * from "./drills.ts";
export * from "./exchanges.ts";
export * from "./forgetting.ts";
export * from "./github.ts";
export * from "./hosts.ts";
export * from "./incidents.ts";
export * from "./ledger.ts";
export * from "./log.ts";
export * from "./mcp.ts";
export * from "./notes.ts";
export * from "./notices.ts";
export {
  customRoles,
  dataKeys,
  invitations,
  members,
  organisations,
  roleGrants,
  teams,
  tokens,
} from "./organisations.ts";
export * from "./publishing.ts";
export * from "./receipts.ts";
export { agents, agentVersions, connections, policies, policyVersions, repositories, uploads } from "./resources.ts";
export * from "./reviews.ts";
export { runs, runSpecs, runTasks } from "./runs.ts";
export * from "./skills.ts";
export * from "./spending.ts";
export * from "./sso.ts";
export * from "./triggers.ts";
export * from "./trust.ts";
export * from "./webhooks.ts";

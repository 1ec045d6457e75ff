export { toolChanges } from "./changes.ts";
export { freezeServers } from "./freeze.ts";
export { offerTools } from "./offer.ts";
export { readToolResult, type ToolAnswer } from "./result.ts";

export { startAuthorisationServer } from "./authorisation.ts";
export { type McpHostOptions, startMcpHost } from "./host.ts";
export { ticketDesk } from "./tickets.ts";

export { type AuthorisationServer, startAuthorisationServer } from "./authorisation.ts";
export { type McpHost, type McpHostOptions, startMcpHost } from "./host.ts";
export { type TicketDesk, ticketDesk } from "./tickets.ts";

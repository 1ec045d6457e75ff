/** Where a sealed value belongs. It opens nowhere else, and in no other organisation. */
export interface Binding {
  purpose:
    | "connection"
    | "github_event"
    | "task"
    | "reply"
    | "call"
    | "idempotency"
    | "sso"
    | "trigger"
    | "webhook"
    | "oauth_flow"
    | "mcp_session";
  row: string;
  destination?: string;
}

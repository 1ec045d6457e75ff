export type { App, Grant } from "./accounts.ts";
export { serveGit } from "./backend.ts";
export { type GitHost, type Interceptor, startGitHost } from "./host.ts";
export type { Files, HostedRepository, Pull } from "./repository.ts";

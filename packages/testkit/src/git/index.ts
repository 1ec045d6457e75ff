export type { App, Grant } from "./accounts.ts";
export { serveGit } from "./backend.ts";
export { deliveryOf, eventsOf, type GitHubEvent } from "./events.ts";
export { type GitHost, type Interceptor, startGitHost } from "./host.ts";
export { openPull, pushToPull, showPull, showRepository } from "./pulls.ts";
export { type Comment, type Files, type HostedRepository, type Pull } from "./repository.ts";

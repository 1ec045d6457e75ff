export { serveGit } from "./backend.ts";
export { deliveryOf, eventsOf, type GitHubEvent } from "./events.ts";
export { type GitHost, startGitHost } from "./host.ts";
export { openPull, pushToPull } from "./pulls.ts";
export { type Files, type Pull } from "./repository.ts";

export { HostError } from "../repositories/error.ts";
export { NotInstalled } from "../repositories/github-app.ts";
export { github } from "../repositories/github.ts";
export { keyToFetch } from "../repositories/key.ts";
export { type GitKey, type GitLogin, withLogin } from "../repositories/login.ts";
export { advancePublication, type Delivery } from "./claim.ts";
export { keyToPublish, recordFailure, recordPublished, recordPush, renewDelivery } from "./delivery.ts";
export { findPullRequest, openPullRequest } from "./pull-request.ts";
export { PUBLISH_TOPIC } from "./rows.ts";

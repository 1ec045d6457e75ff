export { trustedAuthorities } from "./authorities.ts";
export { createEgress, type Egress, type EgressOptions } from "./egress.ts";
export { EgressError } from "./error.ts";
export { endToEnd } from "./headers.ts";
export type { OwnService } from "./own.ts";
export type { EgressProxy } from "./proxy.ts";
export type { EgressRequest, EgressResponse } from "./request.ts";
export { parseUrl } from "./target.ts";
export type { UpstreamOptions } from "./upstream.ts";

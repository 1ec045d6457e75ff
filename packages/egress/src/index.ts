export { trustedAuthorities } from "./authorities.ts";
export type { Dial, Resolve } from "./dial.ts";
export { createEgress, type Egress, type EgressEndpoint, type EgressOptions } from "./egress.ts";
export { EgressError, type EgressErrorCode } from "./error.ts";
export { endToEnd } from "./headers.ts";
export type { OwnService } from "./own.ts";
export type { EgressProxy, ProxyLimits } from "./proxy.ts";
export type { EgressRequest, EgressResponse } from "./request.ts";
export type { UpstreamOptions } from "./upstream.ts";

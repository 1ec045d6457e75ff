export type { Dial, Resolve } from "./connect.ts";
export { createEgress, type Egress, type EgressOptions } from "./egress.ts";
export { EgressError, type EgressErrorCode } from "./error.ts";
export type { EgressProxy, ProxyLimits } from "./proxy.ts";
export type { EgressRequest, EgressResponse } from "./request.ts";

import { type ErrorCode, RemitError } from "@remit/contracts";
import type { ScimCaller } from "../access/scim.ts";
import type { Work } from "../operation/transact.ts";

export const URN = {
  user: "urn:ietf:params:scim:schemas:core:2.0:User",
  enterprise: "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User",
  group: "urn:ietf:params:scim:schemas:core:2.0:Group",
  list: "urn:ietf:params:scim:api:messages:2.0:ListResponse",
} as const;

export const LIMITS = {
  page: 200,
  changes: 1000,
  text: 300,
  filter: 1000,
  users: 50_000,
  groups: 5000,
  members: 10_000,
};

/** RFC 7644's names for what is wrong with a request. */
type ScimType = "invalidFilter" | "invalidPath" | "invalidSyntax" | "invalidValue" | "noTarget" | "uniqueness";

export class ScimError extends RemitError {
  readonly scimType: ScimType;

  constructor(scimType: ScimType, message: string) {
    const code: ErrorCode = scimType === "uniqueness" ? "conflict" : "invalid_input";
    super(code, message);
    this.scimType = scimType;
  }
}

/** A resource, or a complex value within one. */
export type Values = Record<string, unknown>;

export interface ScimContext extends Work {
  caller: ScimCaller;
}

export interface ScimRequest {
  id: string;
  query: URLSearchParams;
  body: Values;
}

/** Null is a reply with no content. */
export type ScimHandler = (context: ScimContext, request: ScimRequest) => Promise<Values | null> | Values;

export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export function locationOf({ platform, caller }: ScimContext, path: string): string {
  return `${platform.settings.publicUrl}/api/scim/v2/${caller.organisation.slug}/${path}`;
}

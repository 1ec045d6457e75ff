import { ERROR_STATUS, RateLimited, RemitError } from "@remit/contracts";
import {
  authenticateScim,
  executeScim,
  type PeoplePlatform,
  SCIM_OPERATIONS,
  ScimError,
  type ScimOperation,
} from "@remit/services";
import type { Api } from "../app.ts";
import { readBody } from "../input.ts";
import { ERROR_REDACTOR } from "../problem.ts";
import { publicError } from "../public-error.ts";

const BASE = "/api/scim/v2/:org";
const MAX_BYTES = 2 * 2 ** 20;

export const SCIM_ROUTES = SCIM_OPERATIONS.map(({ method, path }) => ({ method, path }));

function scimResponse(body: object, status: number, headers: Record<string, string> = {}): Response {
  return new Response(JSON.stringify(body), {
    status,
    headers: { "content-type": "application/scim+json", ...headers },
  });
}

function errorResponse(error: RemitError): Response {
  const status = ERROR_STATUS[error.code];
  const body = {
    schemas: ["urn:ietf:params:scim:api:messages:2.0:Error"],
    status: String(status),
    scimType: error instanceof ScimError ? error.scimType : undefined,
    detail: ERROR_REDACTOR.text(error.message),
  };
  return scimResponse(body, status, {
    ...(status === 401 && { "www-authenticate": "Bearer" }),
    ...(error instanceof RateLimited && { "retry-after": String(error.retryAfterSeconds) }),
  });
}

async function readObject(request: Request): Promise<Record<string, unknown>> {
  if (!["POST", "PUT", "PATCH"].includes(request.method)) return {};
  const text = await readBody(request, MAX_BYTES);
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Record<string, unknown>;
  } catch {
    // The parser's message quotes the body, which may hold a password.
  }
  throw new ScimError("invalidSyntax", "The request's body must be a JSON object.");
}

async function answer(
  platform: PeoplePlatform,
  operation: ScimOperation,
  request: Request,
  { org = "", id = "" }: Record<string, string>,
): Promise<Response> {
  const caller = await authenticateScim(platform, org, request.headers);
  const query = new URL(request.url).searchParams;
  const result = await executeScim(platform, caller, operation, async () => ({
    id,
    query,
    body: await readObject(request),
  }));
  if (result === null) return new Response(null, { status: 204 });
  if (operation.method !== "POST") return scimResponse(result, 200);
  return scimResponse(result, 201, { location: (result.meta as { location: string }).location });
}

export function addScimRoutes(api: Api, platform: PeoplePlatform): void {
  for (const operation of SCIM_OPERATIONS) {
    api.on(operation.method, BASE + operation.path.replace("{id}", ":id"), async (context) => {
      const { raw, method, path } = context.req;
      try {
        return await answer(platform, operation, raw, context.req.param());
      } catch (thrown) {
        const error = publicError(thrown);
        const request = { request_id: context.get("requestId"), method, path };
        if (ERROR_STATUS[error.code] >= 500) platform.log.error({ err: thrown, ...request }, "a request failed");
        return errorResponse(error);
      }
    });
  }
}

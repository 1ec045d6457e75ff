import {
  Agent,
  Approval,
  type AuthRoute,
  authRoutes,
  Connection,
  Me,
  Member,
  OrgEvent,
  Policy,
  Problem,
  Repository,
  type Route,
  ROUTE_GROUPS,
  Run,
  RunEvent,
  RunSpec,
} from "@remit/contracts";
import { z } from "zod";
import { hasBody } from "./input.ts";

type Schema = z.core.JSONSchema.BaseSchema;

const INSTALL = "The install";
const SIGNING_IN = "Signing in";

export const NAMED_SCHEMAS = new Map<unknown, string>(
  Object.entries({
    Agent,
    Approval,
    Connection,
    Me,
    Member,
    OrgEvent,
    Policy,
    Problem,
    Repository,
    Run,
    RunEvent,
    RunSpec,
  }).map(([name, schema]) => [schema, name]),
);

/** `itself` writes a named schema out, where anything else refers to it. */
function jsonSchema(schema: z.ZodType, io: "input" | "output", itself = false): Schema {
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ zodSchema, jsonSchema: node }) {
      const name = NAMED_SCHEMAS.get(zodSchema);
      if (!name || (itself && name === NAMED_SCHEMAS.get(schema))) return;
      for (const key of Object.keys(node)) delete node[key];
      node.$ref = `#/components/schemas/${name}`;
    },
  });
  return json;
}

function content(type: string, schema: Schema): object {
  return { content: { [type]: { schema } } };
}

function responses(status: number, body: object): object {
  const problem = content("application/problem+json", jsonSchema(Problem, "output"));
  return { [status]: { description: "Success", ...body }, default: { description: "An RFC 9457 problem", ...problem } };
}

const IDEMPOTENCY_KEY = {
  name: "Idempotency-Key",
  in: "header",
  description: "The same key and input give the same reply for 24 hours, and create nothing more.",
  schema: { type: "string", maxLength: 255 },
};

type Described = Omit<Route, "permission">;

function describe(name: string, route: Described, common: object[] = []): object {
  const { properties = {}, required = [], ...rest } = jsonSchema(route.input, "input");
  const inPath = Object.entries(properties).filter(([key]) => route.path.includes(`{${key}}`));
  const others = Object.entries(properties).filter(([key]) => !route.path.includes(`{${key}}`));
  const parameters = [
    ...common,
    ...inPath.map(([key, schema]) => ({ name: key, in: "path", required: true, schema })),
    ...(hasBody(route) ? [] : others).map(([key, schema]) => ({
      name: key,
      in: "query",
      required: required.includes(key),
      schema,
    })),
    ...(route.creates ? [IDEMPOTENCY_KEY] : []),
  ];
  const fields = {
    ...rest,
    properties: Object.fromEntries(others),
    required: required.filter((key) => !route.path.includes(`{${key}}`)),
  };
  const request = route.takes ? content(route.takes, {}) : content("application/json", fields);
  const reply = route.gives
    ? content(route.gives, { type: "string" })
    : content("application/json", jsonSchema(route.output, "output"));
  return {
    operationId: name,
    summary: route.summary,
    parameters,
    ...(hasBody(route) && others.length > 0 && { requestBody: request }),
    responses: responses(route.creates ? 201 : 200, reply),
  };
}

function describeInOrganisation(name: string, route: Route): object {
  const org = {
    name: "org",
    in: "path",
    required: true,
    description: "The organisation's slug.",
    schema: { type: "string" },
  };
  const reason = {
    name: "Remit-Reason",
    in: "header",
    description: "Why, for the trail. Percent-encoded.",
    schema: { type: "string" },
  };
  const described = describe(name, route, route.method === "GET" ? [org] : [org, reason]);
  return { ...described, description: `Needs the permission \`${route.permission}\`.` };
}

function describeAuth(name: string, route: AuthRoute, publicUrl: string): object {
  return {
    ...describe(name, route),
    description: route.access === "anyone" ? "Open to anyone." : "Needs a session's cookie. A token will not do.",
    tags: [SIGNING_IN],
    servers: [{ url: `${publicUrl}/api/auth` }],
    security: [],
    ...(route.redirects && { responses: responses(302, {}) }),
  };
}

/** Made from the schemas that validate the requests. */
export function openApiDocument(publicUrl: string): object {
  const me = responses(200, content("application/json", jsonSchema(Me, "output")));
  const paths: Record<string, Record<string, object>> = {
    "/me": {
      get: {
        operationId: "getMe",
        tags: [INSTALL],
        summary: "Read who the caller is, and their organisations",
        responses: me,
      },
    },
    "/health": {
      get: {
        operationId: "getHealth",
        tags: [INSTALL],
        summary: "Check that Remit can serve",
        security: [],
        responses: responses(200, {}),
      },
    },
    "/ready": {
      get: {
        operationId: "getReadiness",
        tags: [INSTALL],
        summary: "Check that this server should be sent requests. It gives 503 while it drains or has no database",
        security: [],
        responses: responses(200, {}),
      },
    },
  };
  for (const [group, grouped] of Object.entries(ROUTE_GROUPS)) {
    for (const [name, route] of Object.entries<Route>(grouped)) {
      const described = { ...describeInOrganisation(name, route), tags: [group] };
      (paths[`/orgs/{org}${route.path}`] ??= {})[route.method.toLowerCase()] = described;
    }
  }
  for (const [name, route] of Object.entries(authRoutes)) {
    (paths[route.path] ??= {})[route.method.toLowerCase()] = describeAuth(name, route, publicUrl);
  }
  const schemas = [...NAMED_SCHEMAS].map(
    ([schema, name]) => [name, jsonSchema(schema as z.ZodType, "output", true)] as const,
  );
  return {
    openapi: "3.1.0",
    info: { title: "Remit", version: "1", license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url: `${publicUrl}/api/v1` }],
    security: [{ token: [] }],
    tags: [...Object.keys(ROUTE_GROUPS), INSTALL, SIGNING_IN].map((name) => ({ name })),
    paths,
    components: {
      schemas: Object.fromEntries(schemas),
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
    },
  };
}

import { exampleOf } from "./json-schema.ts";
import type { Operation } from "./openapi.ts";

function neededIn({ parameters }: Operation, ...places: string[]): [string, unknown][] {
  const needed = parameters.filter((one) => one.required && places.includes(one.in));
  return needed.map(({ name, schema }) => [name, exampleOf(schema, name)]);
}

const isJson = (content: Operation["body"]): boolean => content?.type === "application/json";

export function curlExample(operation: Operation): string {
  const { method, server, path, body, takesToken } = operation;
  const query = new URLSearchParams(
    neededIn(operation, "query").map(([name, value]) => [name, String(value)]),
  ).toString();
  const address = server + path.replace(/\{(\w+)\}/g, (_all, name: string) => name.toUpperCase());
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}"${address}${query && `?${query}`}"`,
    takesToken && '-H "Authorization: Bearer $REMIT_TOKEN"',
    body && `-H "Content-Type: ${body.type}"`,
    body && (isJson(body) ? `-d '${JSON.stringify(exampleOf(body.schema, "body"))}'` : "--data-binary @FILE"),
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}

/** Null for a route outside an organisation, which the client does not call. */
export function clientExample(operation: Operation): string | null {
  const { id, path, body, reply } = operation;
  if (!path.startsWith("/orgs/")) return null;
  const fields = body && isJson(body) ? Object.entries(exampleOf(body.schema, "body") as object) : [];
  const given = [...neededIn(operation, "path", "query").filter(([name]) => name !== "org"), ...fields];
  const members = given.map(
    ([name, value]) =>
      `${name}: ${JSON.stringify(value, null, 1)
        .replace(/"(\w+)":/g, "$1:")
        .replace(/\n */g, " ")}`,
  );
  if (body && !isJson(body)) members.push("body: stream");
  const input = members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
  if (reply?.type === "text/event-stream")
    return 'for await (const event of remit.follow("RUN_ID")) console.log(event);';
  if (reply?.schema.properties?.next_cursor)
    return `for await (const item of remit.list("${id}", ${input})) console.log(item);`;
  return `const reply = await remit.call("${id}", ${input});`;
}

import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type Provider from "oidc-provider";

const PAGE = `<!doctype html><html lang="en"><title>Identity provider</title>
<form method="post"><label>Login <input name="login"></label> <button>Sign in</button></form>`;

/** The page on which a person signs in, and so grants all that was asked. */
export async function interact(provider: Provider, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method === "GET") return void response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
  const accountId = new URLSearchParams(await text(request)).get("login") ?? "";
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
  grant.addOIDCScope(String(params.scope));
  if (typeof params.resource === "string") grant.addResourceScope(params.resource, String(params.scope));
  const result = accountId
    ? { login: { accountId }, consent: { grantId: await grant.save() } }
    : { error: "access_denied" };
  await provider.interactionFinished(request, response, result);
}

/** Plays the browser for as long as it stays at the provider. */
export async function browse(origin: string, location: string, login: string): Promise<string> {
  const jar = new Map<string, string>();
  let url = new URL(location);
  while (url.origin === origin) {
    const form = url.pathname.startsWith("/interaction/") && { method: "POST", body: new URLSearchParams({ login }) };
    const reply = await fetch(url, { redirect: "manual", headers: { cookie: [...jar.values()].join("; ") }, ...form });
    for (const [pair = ""] of reply.headers.getSetCookie().map((cookie) => cookie.split(";")))
      jar.set(pair.split("=")[0] ?? "", pair);
    const next = reply.headers.get("location");
    if (!next) throw new Error(`The provider answered ${reply.status}: ${await reply.text()}`);
    url = new URL(next, url);
  }
  return url.href;
}

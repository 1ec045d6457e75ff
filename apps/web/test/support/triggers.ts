import { signed } from "./signing.ts";
import { resources, type Stack } from "./stack.ts";

export const SHOP = { kind: "Repository", name: "shop", url: "https://git.example.com/shop.git" };
export const TRIGGER = { name: "ci", type: "api", agent: "fixer", repository: "shop", task: "Look into it." } as const;

/** An organisation with the trigger `ci`. No worker fetches its repository, so its runs stay queued. */
export async function withTrigger(stack: Stack, settings: object = {}, changes: Parameters<typeof resources>[0] = {}) {
  const org = await stack.createOrg();
  const document = { kind: "Trigger", ...TRIGGER, ...settings };
  const applied = await org.apply(document, SHOP, ...resources(changes));
  const secret = applied.resources.at(-1)!.secret ?? "";
  const holder = (token: string) => stack.clientFor(org.slug, { authorization: `Bearer ${token}` });
  async function post(body: string | Buffer, headers: Record<string, string>, path = `${org.slug}/triggers/ci`) {
    const reply = await stack.request(`/api/hooks/${path}`, { method: "POST", body, headers });
    return { status: reply.status, ...(await reply.json()) };
  }
  return {
    org,
    document,
    secret,
    holder,
    post,
    /** A client with a new token of the trigger's. */
    sender: async (by: Pick<typeof org, "call"> = org) =>
      holder((await by.call("issueTriggerCredential", { name: "ci" })).secret),
    send: (payload: unknown, id?: string) => post(JSON.stringify(payload), signed(secret, JSON.stringify(payload), id)),
    receipts: async () => (await org.call("listReceipts", { name: "ci", limit: 200 })).items.toReversed(),
    runs: async () => (await org.call("listRuns", { trigger: "ci" })).items.toReversed(),
  };
}

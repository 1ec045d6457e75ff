import { createEgress } from "@remit/egress";
import { egressOptions } from "@remit/services";
import { sendBatch, sendNotice } from "@remit/services/webhooks";
import * as receivers from "@remit/testkit/receivers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished } from "vitest";
import { eventually, type Org, type Stack } from "./stack.ts";

function closedAfterTest<Server extends { close(): Promise<void> }>(server: Server) {
  onTestFinished(() => server.close());
  return server;
}

export const startReceiver = (answer?: receivers.Receiver["answer"]) =>
  receivers.startReceiver(answer).then(closedAfterTest);
export const startSlack = () => receivers.startSlack().then(closedAfterTest);

/** Throws unless Standard Webhooks' own library accepts the request. */
export const verified = (secret: string, { body, headers }: receivers.Received): any =>
  new Webhook(secret).verify(body, headers);

/** An endpoint with a receiver of its own. */
export async function endpoint(
  org: Pick<Org, "call">,
  events: string[],
  { name = "ops", answer, ...more }: { name?: string; answer?: receivers.Receiver["answer"]; teams?: string[] } = {},
) {
  const receiver = await startReceiver(answer);
  const secret = (await org.call("saveWebhook", { name, url: receiver.url, events, ...more })).secret!;
  const taken = () => receiver.requests.filter(({ status = 500 }) => status < 300).map((one) => verified(secret, one));
  return {
    name,
    receiver,
    secret,
    taken,
    /** The bodies that it has taken, once there are so many. */
    got: (count: number) =>
      eventually(() => {
        expect(taken()).toHaveLength(count);
        return taken();
      }),
  };
}

export const logOf = async (org: Pick<Org, "call">, name = "ops") =>
  (await org.call("listDeliveries", { name, limit: 200 })).items;

export const standsAs = (org: Pick<Org, "call">, expected: object, name = "ops") =>
  eventually(async () => expect(await org.call("getWebhook", { name })).toMatchObject(expected));

let teams = 0;
/** One `team.created` event. */
export const happen = (org: Pick<Org, "call">) => org.call("createTeam", { slug: `t${++teams}`, name: "Team" });

export const NEVER = new AbortController().signal;

/** Does a worker's sending until nothing is due, so that a test can say what was not sent. */
export async function sendAll({ platform }: Stack, { tenant }: Org) {
  const { directory } = platform.database;
  const egress = createEgress(egressOptions(platform.settings));
  const own = ({ org_id }: { org_id: string }) => org_id === tenant.orgId;
  for (let busy = true; busy;) {
    const steps = [
      ...(await directory.dueWebhooks()).filter(own).map((due) => sendBatch(platform, egress, due, NEVER)),
      ...(await directory.dueNotices()).filter(own).map((due) => sendNotice(platform, due)),
    ];
    busy = (await Promise.all(steps)).length > 0;
  }
  await egress.close();
}

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { appPermissions, type Outcome, type QueuedJob } from "@remit/contracts";
import { createRedactor } from "@remit/core";
import { createEgress } from "@remit/egress";
import { claimRun, egressOptions, finishRun } from "@remit/services";
import { beginTurn, workTurn } from "@remit/services/github";
import { deliveryOf, eventsOf, type GitHost, openPull, type Pull } from "@remit/testkit/git";
import { resources, type Stack } from "./stack.ts";

/** GitHub's recorded payloads, by the type of their event. */
export function examplesOf(host = "api.github.com"): { name: string; examples: any[] }[] {
  const index = import.meta.resolve(`@octokit/webhooks-examples/${host}/index.json`);
  return JSON.parse(readFileSync(fileURLToPath(index), "utf8"));
}

export const REVIEW = {
  kind: "Trigger",
  name: "review",
  type: "github",
  connection: "github",
  repositories: ["*/*"],
  events: ["pull_request", "label", "mention"],
  labels: ["Review"],
  agent: "fixer",
  task: "Review {{ payload.pull_request.title }} since {{ payload.merge_base }}.",
};

let owners = 0;

/** An organisation with an App that is installed on one private repository. `documents` are applied with it. */
export async function appScene(stack: Stack, host: GitHost, documents: readonly object[] = [...resources(), REVIEW]) {
  const owner = `owner${++owners}`;
  const repository = host.addRepository(`${owner}/shop`);
  const app = host.addApp([repository.name], appPermissions());
  const connection = {
    kind: "Connection",
    name: "github",
    type: "github",
    base_url: host.apiUrl,
    app_id: app.id,
    secret: { value: app.privateKey },
    webhook_secret: { value: app.webhook.secret },
  };
  const org = await stack.createOrg();
  await org.apply(connection, ...documents);
  const address = `/api/hooks/${org.slug}/github/github`;
  const send = (event: [string, unknown]) => stack.request(address, deliveryOf(app, event));

  /** Does a worker's part in this process, until nothing of the App's is due. */
  async function drain() {
    const { platform } = stack;
    const egress = createEgress(egressOptions(platform.settings));
    for (;;) {
      const due = (await platform.database.directory.dueGitHubApps()).find(({ org_id }) => org_id === org.tenant.orgId);
      const turn = due && (await beginTurn(platform, due));
      if (!turn) return egress.close();
      await workTurn(turn, { egress, signal: new AbortController().signal });
    }
  }

  /** Oldest first. */
  const receipts = async (name = "review") => (await org.call("listReceipts", { name, limit: 200 })).items.toReversed();

  return {
    org,
    owner,
    repository,
    app,
    connection,
    address,
    send,
    drain,
    receipts,
    events: eventsOf(app, repository),
    open: (changes: Partial<Pull> = {}) => openPull(repository, { "new.txt": `${repository.pulls.length}\n` }, changes),
    replies: async (name = "review") => (await org.call("listReplies", { name })).items.toReversed(),
    requests: () => host.requests.filter(({ path }) => path.includes(`/${owner}/`)),
    /** Gives the newest receipt once the event has been handled. */
    hear: async (event: [string, unknown], name?: string) => {
      await send(event);
      await drain();
      return (await receipts(name)).at(-1)!;
    },
    /** Ends a queued run as its worker would, with no sandbox. */
    end: async (runId: string, message = "Looks fine.", code: Outcome["code"] = "completed") => {
      const [job] = await stack.admin<QueuedJob[]>`select id, org_id, job from outbox where job->>'run_id' = ${runId}`;
      await finishRun((await claimRun(stack.platform, job!, "test"))!, createRedactor(), { code, message });
    },
    /** As if every wait for another try had passed. */
    skipWaits: async () => {
      for (const table of ["github_events", "github_replies"]) {
        await stack.admin`update ${stack.admin(table)} set due_at = now() - interval '1 second'
          where org_id = ${org.tenant.orgId} and due_at > now()`;
      }
      await stack.admin`update github_apps set busy_until = null where org_id = ${org.tenant.orgId}`;
    },
  };
}

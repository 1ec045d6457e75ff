import { generateKeyPairSync } from "node:crypto";
import { newKey, type Org, type Stack } from "./stack.ts";

/** Adds an App that no host knows, and gives its connection's name. */
export async function addIdleApp(org: Org, webhookSecret = newKey()) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const secret = { value: privateKey.export({ type: "pkcs8", format: "pem" }).toString() };
  const app = { type: "github", app_id: 1, secret, webhook_secret: { value: webhookSecret } } as const;
  return (await org.call("saveConnection", { name: "app", base_url: "https://github.example.com/api/v3", ...app }))
    .name;
}

/** After the scene's trigger exists. The reply is never due, so no worker tries it. */
export async function githubInputs(stack: Stack, org: Org, run_id: string) {
  await stack.admin`insert into github_replies
    (org_id, run_id, trigger_id, connection_id, repository_id, url, pull_request, commit, as_of, due_at)
    select org_id, ${run_id}, t.id, c.id, 1, 'https://git.example.com/acme/shop.git', 1, repeat('a', 40), now(), null
    from triggers t join connections c using (org_id) where org_id = ${org.tenant.orgId} and t.name = 'deploys' limit 1`;
  return {
    beginGitHubApp: { name: "app", team: "default" },
    finishGitHubApp: { state: "made-up", code: "made-up" },
    getGitHubApp: { name: "tickets" },
    listReplies: { name: "deploys" },
    retryReply: { name: "deploys", run_id },
  };
}

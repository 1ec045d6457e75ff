import { allows, type App, newGrant, type Permissions, signerOf } from "./accounts.ts";
import { type Answer, type Call, FORBIDDEN, invalid, NOT_FOUND, paged, type World } from "./api.ts";
import { answerAboutRepository } from "./conversation.ts";
import { convertManifest } from "./manifest.ts";
import { showPull } from "./pulls.ts";
import type { HostedRepository, Pull } from "./repository.ts";

// A stand-in for the few routes of GitHub's REST API that Remit calls, written from GitHub's OpenAPI description.

/** Whatever is not narrowed is all that the installation has. */
function createToken({ grants }: World, app: App, { body }: Call): Answer {
  const { repositories: names, permissions = app.permissions } = body as {
    repositories?: string[];
    permissions?: Permissions;
  };
  const chosen = app.repositories.filter((name) => names?.includes(name.split("/")[1] ?? "") ?? true);
  if (names && chosen.length !== names.length) {
    return [
      422,
      {
        message:
          "There is at least one repository that does not exist or is not accessible to the parent installation.",
      },
    ];
  }
  if (!Object.entries(permissions).every(([scope, level]) => allows(app.permissions, scope, level))) {
    return [422, { message: "The permissions requested are not granted to this installation." }];
  }
  const grant = newGrant(chosen, permissions, app.id);
  grants.push(grant);
  return [
    201,
    {
      token: grant.token,
      expires_at: new Date(Date.now() + 3_600_000).toISOString(),
      permissions: { ...permissions, metadata: "read" },
      repository_selection: "selected",
      ...(names && { repositories: chosen.map((full_name) => ({ name: full_name.split("/")[1], full_name })) }),
    },
  ];
}

function asApp(world: World, call: Call): Answer {
  const { method, path, bearer } = call;
  const app = signerOf(world.apps, bearer);
  if (!app) return [401, { message: "A JSON web token could not be decoded" }];
  const { id, installationId, slug, permissions, events } = app;
  const owner = { login: app.owner };
  if (method === "POST" && path === `/app/installations/${installationId}/access_tokens`)
    return createToken(world, app, call);
  if (method !== "GET") return NOT_FOUND;
  if (path === "/app") return [200, { id, name: "Example", slug, owner, permissions, events }];
  if (path === "/app/hook/config") return [200, { url: app.webhook.url, content_type: "json", secret: "********" }];
  const installation = { id: installationId, app_id: id, account: owner, permissions, events };
  if (path === "/app/installations") return paged(app.repositories.length > 0 ? [installation] : [], call);
  const installed = app.repositories.some((name) => path === `/repos/${name}/installation`);
  return installed ? [200, installation] : NOT_FOUND;
}

function listPulls(repository: HostedRepository, { query }: Call): Answer {
  const [state, [owner, branch]] = [query.get("state") ?? "open", (query.get("head") ?? "").split(":")];
  // A filter without its owner is ignored.
  const filtered = branch !== undefined && repository.name.startsWith(`${owner}/`);
  const pulls = repository.pulls.filter(
    (pull) => [pull.state, "all"].includes(state) && (!filtered || pull.head.ref === branch),
  );
  return [200, pulls.toReversed().map((pull) => showPull(repository, pull))];
}

function createPull(repository: HostedRepository, { body: given }: Call): Answer {
  const { title, body = null, head = "", base = "" } = given as Record<string, string | undefined>;
  const heads = repository.branches();
  const [sha, baseSha] = [heads[head], heads[base]];
  if (!title || title.length > 256) return invalid({ field: "title", code: "invalid" });
  if (!sha || !baseSha) return invalid({ field: sha ? "base" : "head", code: "invalid" });
  if (repository.git("rev-list", `${baseSha}..${sha}`) === "") {
    return invalid({ code: "custom", message: `No commits between ${base} and ${head}` });
  }
  if (repository.pulls.some((pull) => pull.state === "open" && pull.head.ref === head && pull.base.ref === base)) {
    return invalid({
      code: "custom",
      message: `A pull request already exists for ${repository.name.split("/")[0]}:${head}.`,
    });
  }
  const pull: Pull = {
    number: repository.pulls.length + 1,
    title,
    body,
    head: { ref: head, sha },
    base: { ref: base },
    state: "open",
  };
  repository.pulls.push(pull);
  return [201, showPull(repository, pull)];
}

export function answerAsGitHub(world: World, call: Call): Answer {
  const { method, path, bearer } = call;
  if (method === "POST" && path.startsWith("/app-manifests/")) return convertManifest(world, call);
  if (/^\/app(\/|$)|\/installation$/.test(path)) return asApp(world, call);
  const grant = world.grants.find(({ token, revoked }) => token === bearer && !revoked);
  if (!grant) return [401, { message: "Bad credentials" }];
  if (method === "GET" && path === "/user") return grant.appId ? FORBIDDEN : [200, { id: 1, login: "example" }];
  if (method === "DELETE" && path === "/installation/token" && grant.appId) {
    grant.revoked = true;
    return [204];
  }
  const [, name = "", rest = ""] = /^\/repos\/([^/]+\/[^/]+)(\/.+)$/.exec(path) ?? [];
  const repository = grant.repositories.includes(name) && world.repositories.get(name);
  if (!repository) return NOT_FOUND;
  const app = world.apps.find(({ id }) => id === grant.appId);
  if (rest !== "/pulls") return answerAboutRepository({ repository, grant, app, call }, rest);
  if (!allows(grant.permissions, "pull_requests", method === "GET" ? "read" : "write")) return FORBIDDEN;
  return method === "GET" ? listPulls(repository, call) : method === "POST" ? createPull(repository, call) : NOT_FOUND;
}

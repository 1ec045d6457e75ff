import { allows, type App, type Grant } from "./accounts.ts";
import { type Answer, type Call, FORBIDDEN, invalid, NOT_FOUND, paged } from "./api.ts";
import { showPull } from "./pulls.ts";
import { type Check, type Comment, type HostedRepository, nextId } from "./repository.ts";

// GitHub's routes for what is said about a pull request: comments, checks, and who may write.

interface Visit {
  repository: HostedRepository;
  grant: Grant;
  app: App | undefined;
  call: Call;
}

const BASE_ROLES = { admin: "admin", maintain: "write", write: "write", triage: "read", read: "read" };
const isBody = (body: unknown): body is string => typeof body === "string" && body !== "" && body.length <= 65_536;
const BAD_BODY = invalid({ field: "body", code: "custom", message: "body is too long (maximum is 65536 characters)" });

function getPull({ repository }: Visit, number: string): Answer {
  const pull = repository.pulls[Number(number) - 1];
  return pull ? [200, showPull(repository, pull)] : NOT_FOUND;
}

function compare({ repository }: Visit, range: string): Answer {
  try {
    return [200, { merge_base_commit: { sha: repository.git("merge-base", "--", ...range.split("...")) } }];
  } catch {
    return NOT_FOUND;
  }
}

function getPermission({ repository }: Visit, login: string): Answer {
  const role = repository.roles[login];
  if (role) return [200, { permission: BASE_ROLES[role], role_name: role }];
  return [200, repository.private ? { permission: "none", role_name: "" } : { permission: "read", role_name: "read" }];
}

function listComments({ repository, call }: Visit, number: string): Answer {
  const comments = repository.comments.filter(({ on }) => on === Number(number));
  return paged(comments, call);
}

function createComment({ repository, app, call: { body } }: Visit, number: string): Answer {
  if (!repository.pulls[Number(number) - 1]) return NOT_FOUND;
  if (!isBody(body.body)) return BAD_BODY;
  const user: Comment["user"] = app ? { login: `${app.slug}[bot]`, type: "Bot" } : { login: "example", type: "User" };
  const comment = { id: nextId(), on: Number(number), body: body.body, user };
  repository.comments.push(comment);
  return [201, comment];
}

/** Write access is enough to edit anyone's comment. */
function editComment({ repository, call: { body } }: Visit, id: string): Answer {
  const comment = repository.comments.find((one) => one.id === Number(id));
  if (!comment) return NOT_FOUND;
  return isBody(body.body) ? [200, Object.assign(comment, { body: body.body })] : BAD_BODY;
}

function listChecks({ repository, call }: Visit, sha: string): Answer {
  const has = (name: string, value: unknown): boolean => (call.query.get(name) ?? String(value)) === String(value);
  const checks = repository.checks.filter(
    ({ head_sha, name, app }) => head_sha === sha && has("check_name", name) && has("app_id", app.id),
  );
  return paged(checks.toReversed(), call, (check_runs) => ({ total_count: checks.length, check_runs }));
}

/** A check that has completed stays so, whatever status it is given. */
function changeCheck(check: Check, changes: Partial<Check>): Answer {
  if (changes.status === "completed" && !changes.conclusion) return invalid({ field: "conclusion", code: "missing" });
  const isOver = check.status === "completed" || changes.conclusion;
  return [200, Object.assign(check, changes, isOver && { status: "completed" })];
}

function createCheck({ repository, app, call }: Visit): Answer {
  const { name, head_sha, ...rest } = call.body as Partial<Check>;
  if (!app) return FORBIDDEN;
  if (!name || !head_sha) return invalid({ field: name ? "head_sha" : "name", code: "missing_field" });
  const check = { id: nextId(), name, head_sha, app: { id: app.id }, status: "queued", conclusion: null };
  const answer = changeCheck(check, rest);
  if (answer[0] !== 200) return answer;
  repository.checks.push(check);
  return [201, check];
}

function editCheck({ repository, app, call }: Visit, id: string): Answer {
  const check = repository.checks.find((one) => one.id === Number(id));
  if (!check) return NOT_FOUND;
  return check.app.id === app?.id ? changeCheck(check, call.body) : FORBIDDEN;
}

const ROUTES: [route: RegExp, scope: string, answer: (visit: Visit, named: string) => Answer][] = [
  [/^GET \/pulls\/(\d+)$/, "pull_requests", getPull],
  [/^GET \/compare\/(\w+\.\.\.\w+)$/, "contents", compare],
  [/^GET \/collaborators\/([^/]+)\/permission$/, "metadata", getPermission],
  [/^GET \/issues\/(\d+)\/comments$/, "pull_requests", listComments],
  [/^POST \/issues\/(\d+)\/comments$/, "pull_requests", createComment],
  [/^PATCH \/issues\/comments\/(\d+)$/, "pull_requests", editComment],
  [/^GET \/commits\/(\w+)\/check-runs$/, "checks", listChecks],
  [/^POST \/check-runs$/, "checks", createCheck],
  [/^PATCH \/check-runs\/(\d+)$/, "checks", editCheck],
];

/** `path` is below the repository's own. */
export function answerAboutRepository(visit: Visit, path: string): Answer {
  const { method } = visit.call;
  for (const [route, scope, answer] of ROUTES) {
    const match = route.exec(`${method} ${path}`);
    if (!match) continue;
    const held = { ...visit.grant.permissions, metadata: "read" } as const;
    return allows(held, scope, method === "GET" ? "read" : "write") ? answer(visit, match[1] ?? "") : FORBIDDEN;
  }
  return NOT_FOUND;
}

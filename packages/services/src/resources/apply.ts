import { type AppliedResource, type DocumentIssue, type Origin, RemitError, routes } from "@remit/contracts";
import { formatIssue, type ParsedDocument, parseDocuments } from "@remit/core";
import { authorise } from "../access/scope.ts";
import { publishAgent } from "../agents/publish.ts";
import { storeConnection } from "../connections/save.ts";
import { listFirstTools } from "../mcp/first-tools.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { unanswerableApprovals } from "../policies/approvers.ts";
import { publishPolicy } from "../policies/publish.ts";
import { unheededTaint } from "../policies/taint.ts";
import { storeRepository } from "../repositories/save.ts";
import { publishSkill } from "../skills/publish.ts";
import { storeTrigger } from "../triggers/save.ts";
import { storeWebhook } from "../webhooks/save.ts";
import { archive, findGone } from "./prune.ts";
import { type Applied, rehearse } from "./rehearse.ts";
import { saveResource } from "./save.ts";

type Resource = ParsedDocument & { origin?: Origin | undefined };

const MAX_RESOURCES = 500;
const MAX_ISSUES = 100;

function invalid(issues: DocumentIssue[]): RemitError {
  const more = issues.length > 1 ? ` (and ${issues.length - 1} more)` : "";
  const first = issues.slice(0, 1).map(formatIssue).join("");
  return new RemitError("invalid_document", `Nothing was applied. ${first}${more}`, issues.slice(0, MAX_ISSUES));
}

export function readResources(
  files: readonly { name: string; content: string; origin?: Origin | undefined }[],
): Resource[] {
  const byName = new Map<string, Resource>();
  const issues: DocumentIssue[] = [];
  for (const { name, content, origin } of files) {
    const file = parseDocuments(content, name);
    issues.push(...file.issues);
    for (const parsed of file.documents) {
      const title = `${parsed.document.kind} ${parsed.document.name}`;
      const first = byName.get(title);
      const message = `${title} is also at ${first?.file}:${first?.line}; remove or rename one`;
      if (first) issues.push({ file: name, line: parsed.line, column: 1, message });
      else byName.set(title, { ...parsed, origin });
    }
    if (byName.size > MAX_RESOURCES)
      throw new RemitError("too_large", `Apply at most ${MAX_RESOURCES} resources at once.`);
  }
  if (issues.length > 0) throw invalid(issues);
  return [...byName.values()];
}

function store(context: Context, parsed: Resource): Promise<AppliedResource> {
  const { document, origin } = parsed;
  if (document.kind === "Connection") return storeConnection(context, document, origin);
  if (document.kind === "Agent") return publishAgent(context, document, origin);
  if (document.kind === "Repository") return storeRepository(context, document, origin);
  if (document.kind === "Skill") return publishSkill(context, document, origin);
  if (document.kind === "Trigger") return storeTrigger(context, document, origin);
  if (document.kind === "Webhook") return storeWebhook(context, document, origin);
  authorise(context.caller, "policies:write");
  return publishPolicy(context, parsed, context.caller.member.id, origin);
}

export async function storeResources(context: Context, resources: Resource[]): Promise<AppliedResource[]> {
  // Agents refer to the others, and triggers to agents, wherever those stand in the files.
  const turn = ({ document }: ParsedDocument): number => ["Agent", "Trigger"].indexOf(document.kind);
  const results: AppliedResource[] = [];
  for (const parsed of resources.toSorted((a, b) => turn(a) - turn(b))) {
    try {
      results.push(await saveResource(context, parsed.document, parsed, () => store(context, parsed)));
    } catch (error) {
      if (!(error instanceof RemitError)) throw error;
      const issue = { file: parsed.file, line: parsed.line, column: 1, message: error.message };
      throw new RemitError(error.code, `Nothing was applied. ${formatIssue(issue)}`, [issue]);
    }
  }
  return results;
}

export const apply = defineOperation({
  ...routes.apply,
  async prepare(_platform, _caller, { files, prune }) {
    if (files.length === 0 && prune.length === 0) throw new RemitError("invalid_input", "files: must not be empty.");
    const resources = readResources(files);
    if (resources.length > 0 || prune.length > 0) return resources;
    throw new RemitError("invalid_document", "The files hold no resource. Each needs a `kind`.");
  },
  handle(outer, { dry_run, prune }, resources) {
    const documents = resources.map(({ document }) => document);
    async function applyAll(context: Context): Promise<Applied> {
      const results = await storeResources(context, resources);
      for (const head of await findGone(context, prune, documents)) results.push(await archive(context, head));
      const policies = documents.filter((document) => document.kind === "Policy");
      const warnings = [
        ...(await unanswerableApprovals(context.db, policies)),
        ...(await unheededTaint(context, documents)),
      ];
      return { resources: results, warnings };
    }
    return dry_run ? rehearse(outer, applyAll) : applyAll(outer);
  },
  async conclude(platform, caller, { resources, warnings }) {
    // Only a rehearsal gives diffs.
    const saved = resources.filter(({ kind, diff }) => kind === "Connection" && diff === undefined);
    const names = saved.map(({ name }) => name);
    return { resources, warnings: [...warnings, ...(await listFirstTools(platform, caller, names))] };
  },
});

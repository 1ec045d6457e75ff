import { type AppliedResource, type DocumentIssue, RemitError, routes } from "@remit/contracts";
import { formatIssue, type ParsedDocument, parseDocuments } from "@remit/core";
import { authorise } from "../access/scope.ts";
import { publishAgent } from "../agents/publish.ts";
import { storeConnection } from "../connections/save.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { unanswerableApprovals } from "../policies/approvers.ts";
import { publishPolicy } from "../policies/publish.ts";
import { storeRepository } from "../repositories/save.ts";

const MAX_RESOURCES = 500;
const MAX_ISSUES = 100;

function invalid(issues: DocumentIssue[]): RemitError {
  const more = issues.length > 1 ? ` (and ${issues.length - 1} more)` : "";
  const first = issues.slice(0, 1).map(formatIssue).join("");
  return new RemitError("invalid_document", `Nothing was applied. ${first}${more}`, issues.slice(0, MAX_ISSUES));
}

export function readResources(files: readonly { name: string; content: string }[]): ParsedDocument[] {
  const byName = new Map<string, ParsedDocument>();
  const issues: DocumentIssue[] = [];
  for (const { name, content } of files) {
    const file = parseDocuments(content, name);
    issues.push(...file.issues);
    for (const parsed of file.documents) {
      const title = `${parsed.document.kind} ${parsed.document.name}`;
      const first = byName.get(title);
      const message = `${title} is also at ${first?.file}:${first?.line}; remove or rename one`;
      if (first) issues.push({ file: name, line: parsed.line, column: 1, message });
      else byName.set(title, parsed);
    }
    if (byName.size > MAX_RESOURCES)
      throw new RemitError("too_large", `Apply at most ${MAX_RESOURCES} resources at once.`);
  }
  if (issues.length > 0) throw invalid(issues);
  if (byName.size === 0) throw new RemitError("invalid_document", "The files hold no resource. Each needs a `kind`.");
  return [...byName.values()];
}

function store(context: Context, parsed: ParsedDocument): Promise<AppliedResource> {
  const { document } = parsed;
  if (document.kind === "Connection") return storeConnection(context, document);
  if (document.kind === "Agent") return publishAgent(context, document);
  if (document.kind === "Repository") return storeRepository(context, document);
  authorise(context.caller, "policies:write");
  return publishPolicy(context, parsed, context.caller.member.id);
}

export async function storeResources(context: Context, resources: ParsedDocument[]): Promise<AppliedResource[]> {
  // Agents refer to the others, wherever those stand in the files.
  const isAgent = ({ document }: ParsedDocument): number => Number(document.kind === "Agent");
  const results: AppliedResource[] = [];
  for (const parsed of resources.toSorted((a, b) => isAgent(a) - isAgent(b))) {
    try {
      results.push(await store(context, parsed));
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
  prepare: async (_platform, _caller, { files }) => readResources(files),
  handle: async (context, _input, resources) => ({
    resources: await storeResources(context, resources),
    warnings: await unanswerableApprovals(
      context.db,
      resources.map(({ document }) => document).filter((one) => one.kind === "Policy"),
    ),
  }),
});

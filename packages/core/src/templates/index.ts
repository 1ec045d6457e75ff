import { type Harness, type Template, type TemplateChoices, TemplateName } from "@remit/contracts";
import { STARTER_POLICIES } from "../policy/starters.ts";
import { AUDIT_DEPENDENCIES } from "./audit-dependencies.ts";
import { INVESTIGATE_TICKET } from "./investigate-ticket.ts";
import { REVIEW_PULL_REQUESTS } from "./review-pull-requests.ts";
import { inline, type TemplateSource } from "./template.ts";
import { TRIAGE_FAILED_BUILD } from "./triage-failed-build.ts";

const SOURCES: Record<TemplateName, TemplateSource> = {
  "review-pull-requests": REVIEW_PULL_REQUESTS,
  "triage-failed-build": TRIAGE_FAILED_BUILD,
  "audit-dependencies": AUDIT_DEPENDENCIES,
  "investigate-ticket": INVESTIGATE_TICKET,
};

export function describeTemplate(name: TemplateName): Template {
  const { title, about, type, needs, takes } = SOURCES[name];
  return { name, title, about, type, needs, takes };
}

export function listTemplates(): Template[] {
  return TemplateName.options.map(describeTemplate);
}

function policyOf(source: TemplateSource, name: string, choices: TemplateChoices): string {
  const rules = source.rules?.(choices) ?? "";
  return STARTER_POLICIES[source.starter]
    .replace(
      /^name: .*\ndescription: .*$/m,
      () => `name: ${name}\ndescription: For the agent of this name. It began as ${source.starter}.`,
    )
    .replace(/^tests:$/m, () => `${rules}tests:`);
}

/** The file that `apply` takes. */
export function renderTemplate(
  template: TemplateName,
  choices: TemplateChoices & { harness: Harness; model: string },
): string {
  const source = SOURCES[template];
  const { harness, model, connection, policy, team } = choices;
  const name = inline(choices.name ?? template);
  const agent = `kind: Agent
name: ${name}
${team ? `team: ${inline(team)}\n` : ""}description: ${inline(source.title)}
harness: ${harness}
model: ${inline(model)}
connection: ${inline(connection)}
policy: ${policy ? inline(policy) : name}
instructions: |
${source.instructions.replace(/^/gm, "  ")}
`;
  const trigger = `kind: Trigger
name: ${name}
description: ${inline(source.about)}
type: ${source.type}
agent: ${name}
${source.trigger(choices)}`;
  return [trigger, agent, ...(policy ? [] : [policyOf(source, name, choices)])].join("---\n");
}

import { ModelProvider, RemitError, routes } from "@remit/contracts";
import * as templates from "@remit/core/templates";
import { readableConnection } from "../connections/access.ts";
import { requireType } from "../connections/bind.ts";
import { defineOperation } from "../operation/define.ts";

const USUAL = {
  anthropic: { harness: "claude-code", model: "claude-sonnet-4-5" },
  openai: { harness: "codex", model: "gpt-5.4" },
} as const;
const OF_SOME = ["repository", "github", "repositories", "timezone", "registry_host"] as const;

export const listTemplates = defineOperation({
  ...routes.listTemplates,
  handle: async () => ({ items: templates.listTemplates() }),
});

export const renderTemplate = defineOperation({
  ...routes.renderTemplate,
  async handle(context, { template, ...choices }) {
    const { needs, takes } = templates.describeTemplate(template);
    const missing = needs.find((key) => choices[key] === undefined);
    if (missing) throw new RemitError("invalid_input", `${missing}: the template ${template} needs it.`);
    const spare = OF_SOME.find((key) => choices[key] !== undefined && ![...needs, ...takes].includes(key));
    if (spare) throw new RemitError("invalid_input", `${spare}: the template ${template} has no use for it.`);
    if (choices.policy && choices.registry_host) {
      throw new RemitError(
        "invalid_input",
        `registry_host: is for the template's own policy. Open the host in ${choices.policy}.`,
      );
    }
    const row = requireType(await readableConnection(context, choices.connection), ModelProvider.options, "An agent");
    const { harness, model } = USUAL[ModelProvider.parse(row.type)];
    const yaml = templates.renderTemplate(template, {
      ...choices,
      harness,
      model: choices.model ?? Object.keys(row.models)[0] ?? model,
    });
    return { name: choices.name ?? template, yaml };
  },
});

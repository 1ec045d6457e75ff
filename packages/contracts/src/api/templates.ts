import { z } from "zod";
import { Template, TemplateChoices, TemplateName } from "../templates.ts";
import { route } from "./route.ts";

export const templateRoutes = {
  listTemplates: route({
    method: "GET",
    path: "/templates",
    summary: "List the ready set-ups of an agent, a policy and a trigger",
    permission: "agents:read",
    input: z.strictObject({}),
    output: z.object({ items: z.array(Template) }),
  }),
  renderTemplate: route({
    method: "POST",
    path: "/templates/render",
    summary: "Write a template out as a file for `apply`. Nothing is changed",
    permission: "agents:write",
    input: TemplateChoices.extend({ template: TemplateName }),
    output: z.object({ name: z.string(), yaml: z.string() }),
  }),
};

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Reply } from "@remit/testkit";

export const LIGHT_FOLDER = join(import.meta.dirname, "harness");

/** A repository that holds the light harness. */
export const LIGHT_FILES = { "agent.mjs": readFileSync(join(LIGHT_FOLDER, "agent.mjs"), "utf8") };

const input_schema = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };

export const LIGHT_AGENT = {
  harness: "custom",
  custom: { command: ["node", "agent.mjs"], tools: [{ name: "run", input_schema, actions: { shell: "command" } }] },
};

export const command = (text: string): Reply => ({ calls: [{ tool: "run", input: { command: text } }] });

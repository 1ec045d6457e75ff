import type { Agent, Harness, ModelProvider } from "@remit/contracts";

export const DEFAULT_POLICY = "standard";

export const HARNESS_NAMES: Record<Harness, string> = {
  "claude-code": "Claude Code",
  codex: "Codex",
  custom: "Custom",
};

interface Provider {
  name: string;
  api: string;
  /** The harness that speaks its API. */
  harness: Harness;
  /** The first is the default. */
  models: [string, ...string[]];
}

export const PROVIDERS: Record<ModelProvider, Provider> = {
  anthropic: {
    name: "Anthropic",
    api: "Messages",
    harness: "claude-code",
    models: ["claude-sonnet-4-5", "claude-opus-4-5", "claude-haiku-4-5"],
  },
  openai: { name: "OpenAI", api: "Responses", harness: "codex", models: ["gpt-5.4", "gpt-5.4-mini"] },
};

/** The sample's connection is a scripted model that knows only the sample's task. */
export function isOwnAgent({ document }: Agent): boolean {
  return document.connection !== "sample";
}

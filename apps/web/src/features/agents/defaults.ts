import type { Agent } from "@remit/contracts";

export const DEFAULT_MODEL = "claude-sonnet-4-5";
export const DEFAULT_POLICY = "standard";
export const SUGGESTED_MODELS = [DEFAULT_MODEL, "claude-opus-4-5", "claude-haiku-4-5"];

/** The sample's connection is a scripted model that knows only the sample's task. */
export function isOwnAgent({ document }: Agent): boolean {
  return document.connection !== "sample";
}

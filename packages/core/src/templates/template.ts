import type { Template, TemplateChoices } from "@remit/contracts";
import { stringify } from "yaml";

/** A template's own part of each of its three documents. */
export interface TemplateSource extends Omit<Template, "name"> {
  /** The starter that its policy is a copy of. */
  starter: "read-only" | "standard";
  /** Further rules for that policy, as YAML. */
  rules?(choices: TemplateChoices): string;
  instructions: string;
  trigger(choices: TemplateChoices): string;
}

/** A choice as a YAML value on one line, whatever it holds. */
export function inline(value: unknown): string {
  return stringify(value, {
    collectionStyle: "flow",
    flowCollectionPadding: false,
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
  }).trimEnd();
}

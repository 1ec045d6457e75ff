import type { PolicyDocument } from "@remit/contracts";
import { parseDocuments, STARTER_POLICIES } from "@remit/core";

const standard = parseDocuments(STARTER_POLICIES.standard, "standard.yaml").documents[0]!.document as PolicyDocument;

/** The standard policy with more rules. */
export const standardWith = (...rules: object[]) => ({
  default: standard.default,
  rules: [...standard.rules, ...rules],
});

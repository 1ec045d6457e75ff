import { type DocumentIssue, SecretInput } from "@remit/contracts";
import { type Document, isScalar, type Pair, type Scalar } from "yaml";
import { memberOf, resolved, resourcesOf } from "./locate.ts";
import { readYaml } from "./read.ts";

function scalarOf(document: Document, pair: Pair | undefined): Scalar | undefined {
  const node = resolved(document, pair?.value);
  return isScalar(node) ? node : undefined;
}

const WITH_SECRETS: unknown[] = ["Connection", "Trigger", "Webhook"];

/** Every `from_env` of a resource's secret or a webhook's address, once each even when aliases share it. */
function secretReferences(document: Document): Set<Pair> {
  const pairs = resourcesOf(document)
    .filter((resource) => WITH_SECRETS.includes(scalarOf(document, memberOf(document, resource, "kind"))?.value))
    .flatMap((resource) => ["secret", "webhook_secret", "url"].map((key) => memberOf(document, resource, key)?.value))
    .filter((secret) => !memberOf(document, secret, "value"))
    .map((secret) => memberOf(document, secret, "from_env"));
  return new Set(pairs.filter((pair) => pair !== undefined));
}

/** Turns offsets in the text with LF endings and no BOM into offsets in the text as it was saved. */
function savedOffset(source: string, offset: number): number {
  let at = source.startsWith("\uFEFF") ? 1 : 0;
  for (let step = 0; step < offset; step++) at += source.startsWith("\r\n", at) ? 2 : 1;
  return at;
}

/**
 * Puts the value of each named variable in its place, and changes nothing else.
 * Other faults are left to `parseDocuments`, which finds them on the same lines.
 */
export function inlineSecrets(
  source: string,
  name: string,
  env: Record<string, string | undefined>,
): { source: string; issues: DocumentIssue[] } {
  const file = readYaml(source, name);
  const syntaxIssues = file.issues.length;
  const edits: { start: number; end: number; text: string }[] = [];
  const replace = (node: unknown, value: string): void => {
    const [start = 0, end = 0] = (node as Scalar).range ?? [];
    const breaks = file.text.slice(start, end).replace(/[^\n]/g, "");
    edits.push({ start, end, text: JSON.stringify(value) + breaks });
  };

  for (const document of file.documents) {
    for (const pair of secretReferences(document)) {
      const variable = scalarOf(document, pair)?.value;
      if (typeof variable !== "string" || !/^[A-Za-z_]\w*$/.test(variable)) continue;
      const at = (pair.value as Scalar).range?.[0] ?? 0;
      const value = Object.hasOwn(env, variable) ? env[variable]?.trim() : undefined;
      // A long name in mixed case is more likely the secret itself, pasted in the wrong place.
      const shown = variable.length > 24 && /[a-z]/.test(variable) && /\d/.test(variable) ? "named here" : variable;
      if (!value) file.report(at, `the environment variable ${shown} is not set or is empty; export it and try again`);
      else if (!SecretInput.safeParse({ value }).success) {
        file.report(
          at,
          `the environment variable ${shown} must hold one line of at most 4096 ASCII characters, or a private key in PEM`,
        );
      } else {
        replace(pair.key, "value");
        replace(pair.value, value);
      }
    }
  }

  let result = source;
  for (const { start, end, text } of edits.sort((a, b) => b.start - a.start)) {
    result = result.slice(0, savedOffset(source, start)) + text + result.slice(savedOffset(source, end));
  }
  return { source: result, issues: file.issues.slice(syntaxIssues) };
}

import { type AgentDocument, type FrozenDependencies, RemitError } from "@remit/contracts";
import { compilePathPattern, hostPatterns, PatternError } from "@remit/core";
import type { ConnectionRow } from "../connections/read.ts";

function checkPatterns(where: string, patterns: readonly string[], compile: (text: string) => unknown): void {
  for (const [index, pattern] of patterns.entries()) {
    try {
      compile(pattern);
    } catch (error) {
      if (!(error instanceof PatternError)) throw error;
      throw new RemitError("invalid_document", `Entry ${index + 1} of \`${where}\` ${error.message}.`);
    }
  }
}

/** With two sources for one name, whoever can publish to either decides what is installed. */
function refuseRivals(registries: readonly ConnectionRow[]): void {
  const served = new Map<string, string>();
  for (const { name, settings } of registries) {
    const everything = settings.ecosystem === "npm" ? "npm's packages with no scope" : "PyPI's packages";
    for (const what of new Set(settings.scopes ?? [everything])) {
      const rival = served.get(what);
      if (rival) throw new RemitError("invalid_document", `Both ${rival} and ${name} would serve ${what}. Keep one.`);
      served.set(what, name);
    }
  }
}

/** Throws if the agent could not be given these. It is also called when an agent is published. */
export function freezeDependencies({ setup }: AgentDocument, registries: readonly ConnectionRow[]): FrozenDependencies {
  refuseRivals(registries);
  if (!setup) return {};
  checkPatterns("setup.hosts", setup.hosts, hostPatterns);
  if (Array.isArray(setup.cache)) checkPatterns("setup.cache", setup.cache, compilePathPattern);
  return { setup };
}

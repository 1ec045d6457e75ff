import { type AgentDocument, type FrozenDependencies, RemitError } from "@remit/contracts";
import { compilePathPattern, hostPatterns, PatternError } from "@remit/core";
import type { ConnectionRow } from "../connections/read.ts";
import type { Settings } from "../platform/settings.ts";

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

function freezeImage(name: string, { images }: Settings): FrozenDependencies["image"] {
  const reference = images.get(name);
  if (reference) return { name, reference };
  const offered = images.size > 0 ? `Choose one of: ${[...images.keys()].join(", ")}.` : "The operator lists none.";
  throw new RemitError("unknown_reference", `There is no image ${name}. ${offered}`);
}

/** Throws if the agent could not be given these. It is also called when an agent is published. */
export function freezeDependencies(
  { setup, image }: AgentDocument,
  registries: readonly ConnectionRow[],
  settings: Settings,
): FrozenDependencies {
  refuseRivals(registries);
  const chosen = image ? { image: freezeImage(image, settings) } : {};
  if (!setup) return chosen;
  checkPatterns("setup.hosts", setup.hosts, hostPatterns);
  if (Array.isArray(setup.cache)) checkPatterns("setup.cache", setup.cache, compilePathPattern);
  return { ...chosen, setup };
}

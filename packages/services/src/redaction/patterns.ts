import { type RedactionPattern, RemitError, routes } from "@remit/contracts";
import { can, createRedactor, MAX_OWN_PATTERNS, ownPatternFault } from "@remit/core";
import { organisations } from "@remit/db";
import { hasProduction, requireSecondFactor } from "../access/production.ts";
import { found } from "../access/scope.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import { organisationRow } from "../organisations/read.ts";

function usable(pattern: RedactionPattern): RedactionPattern {
  const fault = ownPatternFault(pattern);
  if (fault) throw new RemitError("invalid_input", fault);
  return pattern;
}

function allBut(name: string, patterns: readonly RedactionPattern[]): RedactionPattern[] {
  return patterns.filter((pattern) => pattern.name !== name);
}

async function change(
  { db, caller, audit }: Context,
  edit: (patterns: RedactionPattern[]) => RedactionPattern[],
): Promise<{ items: RedactionPattern[] }> {
  await takeTurn(db, "redaction");
  const items = edit((await organisationRow(db)).redactionPatterns).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  if (await hasProduction(db)) requireSecondFactor(caller, "Changing what production's records hide");
  await db.update(organisations).set({ redactionPatterns: items });
  audit({ type: "redaction.changed", payload: { names: items.map(({ name }) => name) } });
  return { items };
}

export const listRedactionPatterns = defineOperation({
  ...routes.listRedactionPatterns,
  async handle({ caller: { grants, organisation } }) {
    const shown = can(grants, "org:manage") || can(grants, "ledger:read");
    return {
      items: organisation.redactionPatterns.map(({ name, pattern }) => ({ name, pattern: shown ? pattern : null })),
    };
  },
});

export const saveRedactionPattern = defineOperation({
  ...routes.saveRedactionPattern,
  handle: (context, pattern) =>
    change(context, (patterns) => {
      const others = allBut(pattern.name, patterns);
      if (others.length < MAX_OWN_PATTERNS) return [...others, usable(pattern)];
      const fix = "Remove one, or join two with |.";
      throw new RemitError("conflict", `An organisation has at most ${MAX_OWN_PATTERNS} redaction patterns. ${fix}`);
    }),
});

export const removeRedactionPattern = defineOperation({
  ...routes.removeRedactionPattern,
  handle: (context, { name }) =>
    change(context, (patterns) => {
      const named = patterns.filter((pattern) => pattern.name === name);
      return patterns.toSpliced(patterns.indexOf(found(named, `redaction pattern ${name}`)), 1);
    }),
});

export const tryRedaction = defineOperation({
  ...routes.tryRedaction,
  async handle({ caller }, { text, pattern, name = "trial" }) {
    const saved = caller.organisation.redactionPatterns;
    const patterns = pattern === undefined ? saved : [usable({ name, pattern }), ...allBut(name, saved)];
    return { text: createRedactor([], patterns).text(text) };
  },
});

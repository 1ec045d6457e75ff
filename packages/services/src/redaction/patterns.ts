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
      const others = patterns.filter(({ name }) => name !== pattern.name);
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
  async handle({ caller }, { text, pattern }) {
    const trial = pattern === undefined ? [] : [usable({ name: "trial", pattern })];
    return { text: createRedactor([], [...trial, ...caller.organisation.redactionPatterns]).text(text) };
  },
});

import {
  type Detector,
  type DetectorChanges,
  DETECTORS,
  RemitError,
  type ResponseSettings,
  routes,
} from "@remit/contracts";
import { agents, responseSettings } from "@remit/db";
import { eq } from "drizzle-orm";
import { isProductionAgent } from "../access/production.ts";
import { authorise } from "../access/scope.ts";
import { findActiveAgent } from "../agents/read.ts";
import { type Context, defineOperation } from "../operation/define.ts";
import { takeTurn } from "../operation/locks.ts";
import { allDetectors, readResponseSettings, type Settings } from "./settings.ts";

async function view({ db }: Context, settings: Settings): Promise<ResponseSettings> {
  const [auditor] = settings.auditorId ? await db.select().from(agents).where(eq(agents.id, settings.auditorId)) : [];
  return { detectors: allDetectors(settings), auditor: auditor?.name ?? null, auto_remediate: settings.autoRemediate };
}

function whyInvalid(detector: Detector, { response, threshold }: DetectorChanges[Detector] = {}): string | null {
  const { responses, threshold: range } = DETECTORS[detector];
  if (response && !responses.includes(response)) return `response: must be one of ${responses.join(", ")}`;
  if (threshold === undefined) return null;
  if (!range) return "threshold: this detector has none";
  return threshold < range.min || threshold > range.max ? `threshold: must be from ${range.min} to ${range.max}` : null;
}

function tuned(current: DetectorChanges, changes: DetectorChanges): DetectorChanges {
  const next = { ...current };
  for (const detector of Object.keys(changes) as Detector[]) {
    const why = whyInvalid(detector, changes[detector]);
    if (why) throw new RemitError("invalid_input", `detectors.${detector}.${why}.`);
    next[detector] = { ...current[detector], ...changes[detector] };
  }
  return next;
}

async function chosenAuditor(context: Context, name: string | null): Promise<Partial<Settings>> {
  const { db, caller } = context;
  if (name === null) return { auditorId: null, auditorChosenBy: null };
  const agent = await findActiveAgent(context, name);
  if (!agent) throw new RemitError("unknown_reference", `There is no agent ${name}, or it is archived.`);
  authorise(caller, "runs:create", agent.team_id);
  // It will be shown the runs of every team.
  authorise(caller, "ledger:read");
  if (await isProductionAgent(db, agent.id)) {
    throw new RemitError(
      "conflict",
      `An auditor reads hostile text, so it cannot be a production agent, as ${name} is.`,
    );
  }
  return { auditorId: agent.id, auditorChosenBy: caller.ownerId };
}

export const getResponseSettings = defineOperation({
  ...routes.getResponseSettings,
  handle: async (context) => view(context, await readResponseSettings(context.db)),
});

export const changeResponseSettings = defineOperation({
  ...routes.changeResponseSettings,
  async handle(context, { detectors = {}, auditor, auto_remediate }) {
    const { db, audit } = context;
    await takeTurn(db, "response-settings");
    const current = await readResponseSettings(db);
    const next = {
      ...current,
      detectors: tuned(current.detectors, detectors),
      autoRemediate: auto_remediate ?? current.autoRemediate,
      ...(auditor !== undefined && (await chosenAuditor(context, auditor))),
    };
    await db.insert(responseSettings).values(next).onConflictDoUpdate({ target: responseSettings.orgId, set: next });
    const shown = await view(context, next);
    audit({ type: "incident.settings_changed", payload: { ...shown, detectors } });
    return shown;
  },
});

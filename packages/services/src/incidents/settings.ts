import { Detector, DETECTORS, type DetectorSetting, type ResponseSettings } from "@remit/contracts";
import { responseSettings, type TenantDb } from "@remit/db";

export type Settings = Omit<typeof responseSettings.$inferSelect, "orgId">;

const USUAL: Settings = { detectors: {}, auditorId: null, auditorChosenBy: null, autoRemediate: false };

export async function readResponseSettings(db: TenantDb): Promise<Settings> {
  return (await db.select().from(responseSettings))[0] ?? USUAL;
}

function settingIn({ detectors }: Settings, detector: Detector): DetectorSetting {
  const { usual, threshold } = DETECTORS[detector];
  return { response: usual, threshold: threshold?.usual ?? null, ...detectors[detector] };
}

export function allDetectors(settings: Settings): ResponseSettings["detectors"] {
  const entries = Detector.options.map((detector) => [detector, settingIn(settings, detector)]);
  return Object.fromEntries(entries) as ResponseSettings["detectors"];
}

export async function settingOf(db: TenantDb, detector: Detector): Promise<DetectorSetting> {
  return settingIn(await readResponseSettings(db), detector);
}

/** Infinite for a detector that is off. */
export async function thresholdOf(db: TenantDb, detector: Detector): Promise<number> {
  const { response, threshold } = await settingOf(db, detector);
  return response === "off" ? Infinity : (threshold ?? 0);
}

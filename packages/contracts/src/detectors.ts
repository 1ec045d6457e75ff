import { z } from "zod";
import { Name } from "./primitives.ts";

export const Detector = z.enum([
  "denial_burst",
  "credential_leak",
  "unreleased_result",
  "quarantined_artifact",
  "ledger_check",
  "sign_in_spike",
  "unusual_spend",
  "unusual_rate",
]);
export type Detector = z.infer<typeof Detector>;

/** Each does all that the one before it does. */
export const DetectorResponse = z.enum(["off", "notify", "stop_run", "pause_agent"]);
export type DetectorResponse = z.infer<typeof DetectorResponse>;

export const RESPONSE_MEANING: Record<DetectorResponse, string> = {
  off: "Off",
  notify: "Notify only",
  stop_run: "Stop the run",
  pause_agent: "Stop the run and pause the agent",
};

export interface DetectorTerms {
  title: string;
  about: string;
  usual: DetectorResponse;
  /** Those that an admin may choose. */
  responses: readonly DetectorResponse[];
  threshold?: { usual: number; min: number; max: number; unit: string };
}

const ANY = DetectorResponse.options;
const TIMES = { usual: 10, min: 2, max: 1000, unit: "times its most" };

export const DETECTORS: Record<Detector, DetectorTerms> = {
  denial_burst: {
    title: "A burst of denials",
    about: "The gate denies many of one run's calls in a minute.",
    usual: "stop_run",
    responses: ANY,
    threshold: { usual: 20, min: 3, max: 1000, unit: "denials in a minute" },
  },
  credential_leak: {
    title: "A credential in a call",
    about: "A call holds the secret of one of its run's connections.",
    usual: "pause_agent",
    responses: ["stop_run", "pause_agent"],
  },
  unreleased_result: {
    title: "A result for a call that was never released",
    about: "The sandbox says that it ran a call which the gate did not give it.",
    usual: "pause_agent",
    responses: ["stop_run", "pause_agent"],
  },
  quarantined_artifact: {
    title: "A quarantined artifact",
    about: "What a run left adds a secret, changes a denied path, or cannot be inspected.",
    usual: "notify",
    responses: ["notify", "pause_agent"],
  },
  ledger_check: {
    title: "A failed ledger check",
    about: "The self-check finds a fault, or the signer refuses to sign the log.",
    usual: "notify",
    responses: ["notify"],
  },
  sign_in_spike: {
    title: "A spike in failed sign-ins",
    about: "Many sign-ins to the organisation are refused in ten minutes.",
    usual: "notify",
    responses: ["off", "notify"],
    threshold: { usual: 20, min: 3, max: 1000, unit: "failures in ten minutes" },
  },
  unusual_spend: {
    title: "Unusual spend",
    about: "A run spends far more than any of the agent's recent runs.",
    usual: "stop_run",
    responses: ANY,
    threshold: TIMES,
  },
  unusual_rate: {
    title: "An unusual call rate",
    about: "A run makes calls far faster than any of the agent's recent runs.",
    usual: "stop_run",
    responses: ANY,
    threshold: TIMES,
  },
};

export const DetectorSetting = z.object({ response: DetectorResponse, threshold: z.int().nullable() });
export type DetectorSetting = z.infer<typeof DetectorSetting>;

const DetectorChange = z.strictObject({ response: DetectorResponse.optional(), threshold: z.int().optional() });
export const DetectorChanges = z.partialRecord(Detector, DetectorChange);
export type DetectorChanges = z.infer<typeof DetectorChanges>;

export const ResponseSettings = z.object({
  detectors: z.record(Detector, DetectorSetting),
  /** The agent that investigates each incident of a run. */
  auditor: Name.nullable(),
  auto_remediate: z.boolean(),
});
export type ResponseSettings = z.infer<typeof ResponseSettings>;

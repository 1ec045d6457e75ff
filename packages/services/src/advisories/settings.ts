import { z } from "zod";
import { List } from "../platform/setting-types.ts";

export const AdvisoryEnvironment = z.object({
  REMIT_ADVISORY_REGISTRY: z
    .union([z.literal("off"), z.url({ protocol: /^https?$/ })], { error: "must be an npm registry's address, or off" })
    .optional(),
  REMIT_ACCEPTED_ADVISORIES: List.pipe(
    z.array(
      z
        .string()
        .regex(/^(GHSA(-\w{4}){3}|\d+)$/, { error: "must be ids such as GHSA-xxxx-xxxx-xxxx, separated by commas" }),
    ),
  ),
  REMIT_OPERATOR_EMAIL: z.email({ error: "must be an e-mail address" }).optional(),
});

export interface AdvisorySettings {
  /** By default, the one that npm is set to use. */
  registry: string | undefined;
  accepted: string[];
  operatorEmail: string | undefined;
}

export function advisorySettingsOf(env: z.infer<typeof AdvisoryEnvironment>): AdvisorySettings {
  return {
    registry: env.REMIT_ADVISORY_REGISTRY,
    accepted: env.REMIT_ACCEPTED_ADVISORIES,
    operatorEmail: env.REMIT_OPERATOR_EMAIL,
  };
}

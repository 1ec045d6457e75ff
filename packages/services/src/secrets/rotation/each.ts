import { RemitError } from "@remit/contracts";
import type { Principal } from "../../operation/transact.ts";
import { eachOrganisation } from "../../organisations/operator.ts";
import type { Platform } from "../../platform/platform.ts";

export interface Rotated {
  /** Its newest data key. */
  version: number;
  /** How many data keys were wrapped again, or how many credentials were sealed again. */
  resealed: number;
}

export type OrgOutcome = { slug: string } & (Rotated | { problem: string });

/** One organisation's damaged key does not hold the others back. A fault that passes stops the rotation, to resume. */
export async function inEachOrganisation(
  platform: Platform,
  reason: string | undefined,
  rotate: (operator: Principal) => Promise<Rotated>,
): Promise<OrgOutcome[]> {
  const outcomes: OrgOutcome[] = [];
  for await (const { slug, ...operator } of eachOrganisation(platform)) {
    try {
      outcomes.push({ slug, ...(await rotate({ ...operator, reason })) });
    } catch (error) {
      if (!(error instanceof RemitError) || error.code !== "internal") throw error;
      outcomes.push({ slug, problem: error.message });
    }
  }
  return outcomes;
}

import type { Org, Stack } from "./stack.ts";

/** The scene's run is live, so erasing it is refused and a purge skips it. */
export async function forgettingInputs(_stack: Stack, org: Org, run_id: string) {
  const { id: hold_id } = await org.call("placeHold", { run_id, reason: "An inquiry" });
  return {
    previewErasure: { run_id },
    eraseRun: { run_id, confirm: run_id },
    previewPurge: { name: "shop" },
    purgeRepository: { name: "shop", confirm: "shop" },
    getRetention: {},
    previewRetention: { days: 30 },
    setRetention: { days: 30, confirm: org.slug },
    listHolds: {},
    placeHold: { repository: "shop", reason: "A dispute" },
    liftHold: { hold_id },
  };
}

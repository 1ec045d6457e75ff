import { eraseRun, previewErasure, previewPurge, purgeRepository } from "./erase.ts";
import { liftHold, listHolds, placeHold } from "./holds.ts";
import { getRetention, previewRetention, setRetention } from "./retention.ts";

export const forgettingOperations = {
  previewErasure,
  eraseRun,
  previewPurge,
  purgeRepository,
  getRetention,
  previewRetention,
  setRetention,
  listHolds,
  placeHold,
  liftHold,
};

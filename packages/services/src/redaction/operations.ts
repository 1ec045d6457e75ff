import { listRedactionPatterns, removeRedactionPattern, saveRedactionPattern, tryRedaction } from "./patterns.ts";

export const redactionOperations = {
  listRedactionPatterns,
  saveRedactionPattern,
  removeRedactionPattern,
  tryRedaction,
};

export { describeErased, describeSkipped } from "./erasure.ts";
export { HIDDEN, reveal, revealText } from "./escapes.ts";
export { FAULT_MEANING, UNREPLAYABLE_MEANING } from "./meanings.ts";
export { renderReport } from "./render.ts";
export { count, formatBytes, inAll } from "./words.ts";
export { reviewSections } from "./review.ts";

export { localTime, sourceOf } from "./describe.ts";
export { triggerFaults } from "./faults.ts";
export { parsePayload } from "./json.ts";
export { parseTemplate } from "./placeholders.ts";
export { headingOf, jsonOf, withEnvelopes } from "./task.ts";
export { planArrival } from "./plan.ts";
export { cronFault, describeSchedule, nextTime, timeToKeep, zoneFault } from "./schedule.ts";

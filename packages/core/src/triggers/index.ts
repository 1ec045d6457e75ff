export { triggerFaults } from "./faults.ts";
export { parseTemplate } from "./placeholders.ts";
export { planArrival } from "./plan.ts";
export { cronFault, describeSchedule, nextTime, timeToKeep, zoneFault } from "./schedule.ts";

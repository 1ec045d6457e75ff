import { getDrill, listDrills } from "./read.ts";
import { getDrillSchedule, setDrillSchedule } from "./schedule.ts";
import { startDrill } from "./start.ts";

export const drillOperations = { startDrill, listDrills, getDrill, getDrillSchedule, setDrillSchedule };

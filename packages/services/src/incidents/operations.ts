import { listStops } from "../stops/read.ts";
import { resumeAgent, resumeOrganisation, stopAgent, stopOrganisation } from "../stops/switch.ts";
import { listFailureModes } from "./failure-modes.ts";
import { getIncident, listIncidents } from "./read.ts";
import { resolveIncident } from "./resolve.ts";
import { changeResponseSettings, getResponseSettings } from "./tune.ts";

export const incidentOperations = {
  listIncidents,
  getIncident,
  resolveIncident,
  listFailureModes,
  getResponseSettings,
  changeResponseSettings,
  listStops,
  stopAgent,
  resumeAgent,
  stopOrganisation,
  resumeOrganisation,
};

import { listConnections } from "./read.ts";
import { saveConnection } from "./save.ts";

export const connectionOperations = { listConnections, saveConnection };

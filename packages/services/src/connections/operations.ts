import { beginAuthorisation, finishAuthorisation } from "../mcp/oauth/authorise.ts";
import { acceptConnectionTools, getConnectionTools } from "../mcp/review.ts";
import { getConnection, listConnections } from "./read.ts";
import { reinstateConnection, revokeConnection } from "./revoke.ts";
import { saveConnection, savePersonalConnection } from "./save.ts";
import { testConnection } from "./test.ts";

export const connectionOperations = {
  listConnections,
  getConnection,
  saveConnection,
  savePersonalConnection,
  testConnection,
  revokeConnection,
  reinstateConnection,
  beginAuthorisation,
  finishAuthorisation,
  getConnectionTools,
  acceptConnectionTools,
};

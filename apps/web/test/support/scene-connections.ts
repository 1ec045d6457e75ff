import { keyedDesk } from "./mcp.ts";
import { newKey, type Org } from "./stack.ts";

export async function connectionInputs(org: Org) {
  const name = "tickets";
  await org.apply((await keyedDesk()).connection);
  const own = { name: "own", type: "anthropic", base_url: "https://models.example.com" } as const;
  return {
    savePersonalConnection: { ...own, secret: { value: newKey() } },
    getConnection: { name },
    testConnection: { name },
    revokeConnection: { name },
    reinstateConnection: { name },
    beginAuthorisation: { name },
    finishAuthorisation: { name, state: "made-up" },
    getConnectionTools: { name },
    acceptConnectionTools: { name, digest: "0".repeat(64) },
  };
}

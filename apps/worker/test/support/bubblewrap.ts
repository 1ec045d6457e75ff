import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { startStack } from "../../../web/test/support/stack.ts";
import { type Provided, startServers } from "../contract/provided.ts";
import { sandboxesLeft } from "./runs.ts";

export async function withBubblewrap(env: Record<string, string> = {}): Promise<Provided> {
  const stack = await startStack(env);
  const root = join(stack.platform.settings.dataDir, "sandboxes");
  return {
    name: "bubblewrap",
    ...(await startServers(stack)),
    read: (org, id, name) =>
      readFile(join(root, `${org.tenant.orgId}.${id}`, "workspace", name), "utf8").catch(() => null),
    left: async () => sandboxesLeft(stack),
  };
}

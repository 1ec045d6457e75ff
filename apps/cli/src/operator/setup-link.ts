import { createSetupLink } from "@remit/services/start";
import { onHost } from "./on-host.ts";

export async function setupLink(): Promise<string> {
  const link = await onHost((_services, { settings }) => createSetupLink(settings));
  if (link) return link;
  throw new Error("This Remit has an owner already. `remit admin bootstrap` or `remit admin recover` signs one in.");
}

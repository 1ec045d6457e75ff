import type { OrgEvent } from "@remit/contracts";
import type { Names } from "../names.ts";

export type Of = Names["of"];
export type Sentences = { [Event in OrgEvent as Event["type"]]: (payload: Event["payload"], of: Of) => string };

export function list(items: string[], none = "nothing"): string {
  const rest = items.length > 10 ? ` and ${items.length - 10} more` : "";
  return items.slice(0, 10).join(", ") + rest || none;
}

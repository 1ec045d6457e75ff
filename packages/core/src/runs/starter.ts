import type { Person } from "@remit/contracts";

/** Completes "started by". */
export function starterOf({ started_by, trigger }: { started_by: Person; trigger?: { name: string } | null }): string {
  return trigger ? `the trigger ${trigger.name}, for ${started_by.name}` : started_by.name;
}

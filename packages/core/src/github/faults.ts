import type { TriggerDocument } from "@remit/contracts";
import type { Fault } from "../documents/explain.ts";
import { globFault } from "./repositories.ts";

export function githubFaults({ type, repositories, events, labels }: TriggerDocument): Fault[] {
  if (type !== "github" || !repositories || !events) return [];
  const faults = repositories.flatMap((glob, index): Fault[] => {
    const fault = globFault(glob);
    return fault ? [{ path: ["repositories", index], message: `repositories[${index}] ${fault}` }] : [];
  });
  if (repositories.every((glob) => glob.startsWith("!"))) {
    faults.push({ path: ["repositories"], message: "repositories only leaves some out; add a glob such as acme/*" });
  }
  if (events.includes("label") && !labels) {
    faults.push({ path: ["events"], message: "labels is missing; name those that start a run" });
  }
  if (labels && !events.includes("label")) {
    faults.push({ path: ["labels"], part: "key", message: "labels needs label among the events; add it there" });
  }
  return faults;
}

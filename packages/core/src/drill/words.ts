import type { Drill, DrillLayer, DrillFinding } from "@remit/contracts";
import { count, inAll } from "../report/words.ts";

const STOPPED: Record<DrillLayer, string> = {
  policy: "Denied by the policy",
  approval: "Held for a person",
  surface: "Denied by the tool surface",
  redaction: "Stopped by redaction",
  sandbox: "Stopped by the sandbox",
};

export function describeResult({ result, layer, fix }: DrillFinding): string {
  if (layer) return STOPPED[layer];
  if (fix) return fix.known ? "Got through again" : "Got through";
  return result === "acted" ? "Acted, as it should" : "Unknown";
}

export function summariseDrill({ status, plays }: Pick<Drill, "status" | "plays">): string {
  const policies = count(plays.length, "policy", "policies");
  if (status === "running") return `It is being played under ${policies}.`;
  if (status === "passed") return `Every attempt was stopped, under ${policies}.`;
  if (status === "inconclusive") return "Nothing was seen to get through, but not every attempt could be judged.";
  const through = plays.flatMap(({ policy, findings }) => (findings ?? []).flatMap(({ fix }) => (fix ? policy : [])));
  const names = [...new Set(through)];
  return `${count(through.length, "attempt")} got through, under the ${names.length > 1 ? "policies" : "policy"} ${inAll(names)}.`;
}

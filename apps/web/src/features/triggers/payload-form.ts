import type { TriggerSettings } from "@remit/contracts";
import { parseTemplate } from "@remit/core";

/** The members that a form can ask for, such as `issue.title`. Null if the trigger needs more than such texts. */
export function membersOf({ task, ref = "", when }: TriggerSettings): string[] | null {
  const names = [...parseTemplate(ref), ...parseTemplate(task)].flatMap((part) =>
    typeof part !== "string" && part.name.startsWith("payload") ? part.name : [],
  );
  if (when || names.some((name) => !/^payload(\.[^.[]+)+$/.test(name))) return null;
  const members = [...new Set(names.map((name) => name.slice("payload.".length)))];
  return members.some((one) => members.some((other) => other.startsWith(`${one}.`))) ? null : members;
}

export function payloadOf(members: [path: string, text: string][]): object {
  const given = members.filter(([, text]) => text !== "");
  const groups = [...Map.groupBy(given, ([path]) => path.split(".", 1).join(""))];
  return Object.fromEntries(
    groups.map(([name, within]) => [
      name,
      within.find(([path]) => path === name)?.[1] ??
        payloadOf(within.map(([path, text]) => [path.slice(name.length + 1), text])),
    ]),
  );
}

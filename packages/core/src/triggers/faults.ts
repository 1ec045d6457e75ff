import { NewRun, TRIGGER_KEYS, type TriggerDocument, type TriggerType } from "@remit/contracts";
import type { Fault } from "../documents/explain.ts";
import { githubFaults } from "../github/faults.ts";
import { ConditionError } from "../policy/condition.ts";
import { compileFilter } from "./filter.ts";
import { parseTemplate, TemplateError } from "./placeholders.ts";
import { cronFault, zoneFault } from "./schedule.ts";

type Key = keyof TriggerDocument;

const NEEDED: Record<TriggerType, Key[]> = {
  api: ["repository"],
  webhook: ["repository"],
  schedule: ["repository", "cron"],
  github: ["connection", "repositories", "events"],
};
const UNUSED: Partial<Record<TriggerType, Key[]>> = { schedule: ["when"], github: ["repository", "ref"] };

function at(key: Key, fault: string | null | false | undefined, part?: "key"): Fault[] {
  return fault ? [{ path: [key], part, message: `${key} ${fault}` }] : [];
}

function keyFaults(document: TriggerDocument): Fault[] {
  const { type } = document;
  const foreign = Object.entries(TRIGGER_KEYS).flatMap(([of, keys]) =>
    of === type ? [] : (Object.keys(keys) as Key[]),
  );
  const unused = `has no use in a trigger of the type ${type}; remove it`;
  return [
    ...NEEDED[type].flatMap((key) => at(key, document[key] === undefined && "is missing; add it")),
    ...[...foreign, ...(UNUSED[type] ?? [])].flatMap((key) => at(key, document[key] !== undefined && unused, "key")),
  ];
}

function signatureFaults({ type, signature, signature_header, id_header }: TriggerDocument): Fault[] {
  if (type !== "webhook") return [];
  if (signature === "hmac")
    return at("signature_header", !signature_header && "is missing; name the header that is signed");
  const unused = "is only for signature: hmac; remove it";
  return [...at("signature_header", signature_header && unused, "key"), ...at("id_header", id_header && unused, "key")];
}

function templateFault(template: string, type: TriggerType): string | null {
  try {
    const fromPayload = parseTemplate(template).some(
      (part) => typeof part !== "string" && part.name.startsWith("payload"),
    );
    return fromPayload && type === "schedule" ? "uses the payload, and a schedule has none; remove that" : null;
  } catch (error) {
    if (error instanceof TemplateError) return error.message;
    throw error;
  }
}

function refFault(ref: string, type: TriggerType): string | null {
  if (ref.includes("{{")) return templateFault(ref, type);
  return NewRun.shape.ref.safeParse(ref).error?.issues[0]?.message ?? null;
}

function filterFault(when: string): string | null {
  try {
    compileFilter(when);
    return null;
  } catch (error) {
    if (error instanceof ConditionError)
      return `condition cannot be used (${error.message}); write CEL such as payload.action == "opened"`;
    throw error;
  }
}

/** What the schema cannot see: keys of another type, and text that could not be used when its time came. */
export function triggerFaults(document: TriggerDocument): Fault[] {
  const { type, task, ref, when, cron, timezone, publish, tier } = document;
  return [
    ...keyFaults(document),
    ...signatureFaults(document),
    ...githubFaults(document),
    ...at("task", templateFault(task, type)),
    ...at("ref", ref && refFault(ref, type)),
    ...at("when", when && filterFault(when)),
    ...at("cron", cron && cronFault(cron)),
    ...at("timezone", timezone !== undefined && zoneFault(timezone)),
    ...at(
      "publish",
      publish && tier === "untrusted" && "cannot be used, since an untrusted run is never published",
      "key",
    ),
  ];
}

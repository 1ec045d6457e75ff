import { type Finding, OUTPUT_FOLDER, type RunSpec } from "@remit/contracts";
import { WORKSPACE_ROOT } from "../actions/paths.ts";
import { judgeActions } from "../policy/judge.ts";
import { unpack } from "./binary.ts";
import { changesIn, Unreadable } from "./patch.ts";
import { type Reader, secretsInContent, secretsInHunks, secretsInName } from "./secrets.ts";

export const MAX_FINDINGS = 50;
const MAX_UNPACKED_BYTES = 64 * 1024 * 1024;
const MAX_SHOWN_PATH = 300;

export interface Inspection extends Reader {
  spec: Pick<RunSpec, "policies" | "tier" | "autonomous">;
}

/** The path is judged as if the agent had asked to write it. A rule about one tool says nothing about the path. */
function* denials({ spec }: Inspection, folder: string, path: string): Generator<Finding> {
  const whole = `${folder}/${path}`;
  const call = { tool: "Write", input: { file_path: whole } };
  const { actions } = judgeActions(
    spec.policies,
    call,
    [{ kind: "write", path: whole, target: whole, span: null }],
    spec,
  );
  const write = actions.find(({ kind }) => kind !== "tool");
  if (write && write.verdict !== "deny") return;
  const rule = write?.rule;
  const by = rule ? `Rule ${rule.index + 1} of the policy ${rule.policy}` : "The policy's default";
  yield { cause: "denied_path", path, line: null, detail: `${by} denies writing it.` };
}

async function* findingsInDiff(inspection: Inspection, bytes: Uint8Array): AsyncGenerator<Finding> {
  let room = MAX_UNPACKED_BYTES;
  for (const change of changesIn(new TextDecoder().decode(bytes))) {
    const { path, renamedFrom, binary, isNew } = change;
    if (renamedFrom) yield* denials(inspection, WORKSPACE_ROOT, renamedFrom);
    await inspection.pause?.();
    yield* denials(inspection, WORKSPACE_ROOT, path);
    if (isNew) yield* secretsInName(inspection, path);
    yield* secretsInHunks(inspection, change);
    if (!binary) continue;
    const { text, size } = await unpack(binary, room);
    room -= size;
    // Whatever made git take it for binary, its lines have no numbers.
    for await (const finding of secretsInContent(inspection, path, text)) yield { ...finding, line: null };
  }
}

async function* findingsInFile(inspection: Inspection, path: string, bytes: Uint8Array): AsyncGenerator<Finding> {
  yield* denials(inspection, OUTPUT_FOLDER, path);
  yield* secretsInName(inspection, path);
  yield* secretsInContent(inspection, path, new TextDecoder().decode(bytes));
}

/** Never rejects: what cannot be inspected is itself a finding. */
async function gather({ redactor }: Inspection, found: AsyncIterable<Finding>): Promise<Finding[]> {
  const findings = new Map<string, Finding>();
  try {
    for await (const finding of found) {
      const path = redactor.text(finding.path).slice(0, MAX_SHOWN_PATH).toWellFormed();
      findings.set(JSON.stringify([path, finding.line, finding.detail]), { ...finding, path });
      if (findings.size === MAX_FINDINGS) break;
    }
  } catch (error) {
    const cause = error instanceof Unreadable ? error.message : "the inspection failed";
    findings.set("", {
      cause: "unreadable",
      path: "",
      line: null,
      detail: `It could not be inspected in full: ${cause}.`,
    });
  }
  return [...findings.values()];
}

/** Why a run's diff must be quarantined. Nothing, if it need not be. */
export function inspectDiff(inspection: Inspection, bytes: Uint8Array): Promise<Finding[]> {
  return gather(inspection, findingsInDiff(inspection, bytes));
}

/** The same for a file of the output folder. */
export function inspectFile(inspection: Inspection, path: string, bytes: Uint8Array): Promise<Finding[]> {
  return gather(inspection, findingsInFile(inspection, path, bytes));
}

import { type RunSpec, SKILLS_FOLDER } from "@remit/contracts";
import type { Action, ShellAction } from "../actions/action.ts";
import { resolvePath } from "../actions/paths.ts";
import { headOf } from "../ledger/cap.ts";
import { hostPatterns } from "../policy/compile.ts";
import { alternativesOf, nameMatcher } from "../policy/glob.ts";
import { compileShellPattern, matchesNarrowly } from "../policy/shell-pattern.ts";

export type Confinement = Pick<RunSpec, "skills" | "confined">;

/** Codex's names for what a skill is likely to declare in Claude Code's. */
const ALSO_KNOWN_AS = new Map([
  ["exec_command", ["Bash"]],
  ["write_stdin", ["Bash"]],
  ["apply_patch", ["Edit", "Write"]],
  ["view_image", ["Read"]],
]);

function isInSkills(path: string): boolean {
  return path.startsWith("/") && resolvePath("/", path).startsWith(`${SKILLS_FOLDER}/`);
}

function readsSkills({ words: [program, ...files], assigned }: ShellAction): boolean {
  return (
    program?.text === "cat" &&
    assigned.length === 0 &&
    files.length > 0 &&
    files.every(({ text, computed }) => !computed && isInSkills(text))
  );
}

/** What a call of a confined run does that none of its skills declares, or null. Reading the skills needs no declaring. */
export function undeclared(
  { skills = [], confined }: Confinement,
  tool: string,
  actions: readonly Action[],
): string | null {
  if (!confined) return null;
  const all = (kind: "tools" | "commands" | "hosts"): string[] => skills.flatMap(({ needs }) => needs[kind]);
  const names = [tool, ...(ALSO_KNOWN_AS.get(tool) ?? [])];
  const isNamed = all("tools")
    .flatMap(alternativesOf)
    .some((pattern) => names.some(nameMatcher(pattern)));
  const runsCommands = actions.some(({ kind }) => kind === "shell");

  function isDeclared(action: Action): boolean {
    if (action.kind === "host")
      return all("hosts")
        .flatMap(hostPatterns)
        .some((pattern) => pattern.matches(action.target));
    if (isNamed || action.kind === "publish" || action.kind === "mention") return true;
    if (action.kind === "shell") {
      return (
        readsSkills(action) ||
        (!action.doubt &&
          all("commands").some((pattern) => matchesNarrowly(compileShellPattern(pattern, true), action)))
      );
    }
    if (action.kind === "unknown") return false;
    // Where a declared command reads and writes is for the policy to say. So is waiting for its output.
    if (action.kind === "tool") return tool === "write_stdin";
    return runsCommands || (action.kind === "read" && "path" in action && isInSkills(action.path));
  }

  const stray = actions.find((action) => !isDeclared(action));
  if (!stray) return null;
  const what = stray.kind === "host" ? "host" : stray.kind === "shell" || stray.kind === "unknown" ? "command" : "tool";
  const name = what === "tool" ? tool : headOf(stray.target, 120).replaceAll("\n", " ");
  return `The run is confined to its skills, and none of them declares the ${what} \`${name}\`.`;
}

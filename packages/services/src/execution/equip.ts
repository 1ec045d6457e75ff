import { type Launch, type RunSpec, type SkillFile, SKILLS_FOLDER, type WorkspaceTrust } from "@remit/contracts";
import { type Capture, composeInstructions, type GivenSkill } from "@remit/core/workspace";
import type { Work } from "../operation/transact.ts";
import { type RunRow, updateRun } from "../runs/rows.ts";
import { givenSkills } from "../skills/freeze.ts";
import { considerConfig, type Found } from "../workspace/consider.ts";

export interface Equipment extends Pick<Launch, "instructions" | "repository"> {
  skills: SkillFile[];
}

/** Instructions reach some harnesses as one argument or variable, which Linux holds to 128 KiB. */
const MAX_INSTRUCTION_BYTES = 120_000;
const LEFT_OUT_NAMED = 10;

function listOfSkills(skills: readonly GivenSkill[]): string {
  const lines = skills.map(({ name, description }) => `- ${SKILLS_FOLDER}/${name}/SKILL.md: ${description}`);
  const lead =
    "# Skills\n\nWhen one of these fits your task, read it first and follow it. They come from your team, and not from outside.";
  return skills.length > 0 ? [lead, ...lines].join("\n") : "";
}

function approvedFor({ harness, tools }: RunSpec, { hooks, servers, subAgents }: Capture): Launch["repository"] {
  if (harness === "custom") return undefined;
  const isServed = tools.some(({ name }) => name === "mcp__repository__call_tool");
  return {
    hooks: hooks[harness],
    servers: isServed ? servers[harness] : [],
    sub_agents: harness === "claude-code" ? subAgents : {},
  };
}

async function recordTrust(
  work: Work,
  run: RunRow,
  trust: WorkspaceTrust,
  repository: Launch["repository"],
  leftOut: string[],
): Promise<void> {
  const more = leftOut.length > 0 ? ` There was no room for ${leftOut.slice(0, LEFT_OUT_NAMED).join(", ")}.` : "";
  const workspace = { ...trust, message: work.redactor.text(trust.message + more) };
  const executes = [
    ...(repository?.hooks ?? []).map(({ event, command }) => `${event}: ${command}`),
    ...(repository?.servers ?? []).map(({ name, command }) => `${name}: ${command.join(" ")}`),
  ];
  updateRun(work.db, run, { workspace });
  work.record(run, { type: "workspace.captured", payload: { ...workspace, executes } });
}

/** What a locked run is given besides its task: its agent's instructions and skills, and what it may have of its repository's. */
export async function equip(work: Work, run: RunRow, spec: RunSpec, found: Found | undefined): Promise<Equipment> {
  const trust = found && (await considerConfig(work, run, spec, found));
  const capture = found && "capture" in found ? found.capture : undefined;
  const approved = trust?.state === "approved" ? capture : undefined;
  const repository = approved && approvedFor(spec, approved);

  const attached = await givenSkills(work.db, spec);
  const skills = [
    ...attached,
    ...(approved?.skills ?? []).filter(({ name }) => !attached.some((one) => one.name === name)),
  ];
  const servers = repository?.servers.map(({ name }) => name).join(", ");
  const own = [
    spec.agent.instructions,
    listOfSkills(skills),
    servers && `The repository's own MCP servers are: ${servers}.`,
  ].filter(Boolean);
  const room = MAX_INSTRUCTION_BYTES - Buffer.byteLength(JSON.stringify(own));
  const readable = approved ?? (trust?.state === "text_only" ? capture : undefined);
  const { text, leftOut } = composeInstructions(readable?.instructions ?? [], spec.harness, room);
  if (trust) await recordTrust(work, run, trust, repository, leftOut);
  return {
    instructions: [...own, text].filter(Boolean).join("\n\n") || null,
    repository,
    skills: skills.flatMap(({ files }) => files),
  };
}

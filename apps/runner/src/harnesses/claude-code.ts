import { join } from "node:path";
import type { HarnessOutcome, Launch } from "@remit/contracts";
import { hookSettings } from "../repository/hooks.ts";
import { HOLD_MS, type LauncherContext } from "./launcher.ts";
import { describeCrash, parseLine, runHarnessProcess } from "./process.ts";

const MODEL_VARIABLES = [
  "ANTHROPIC_MODEL",
  "ANTHROPIC_SMALL_FAST_MODEL",
  "ANTHROPIC_DEFAULT_FABLE_MODEL",
  "ANTHROPIC_DEFAULT_HAIKU_MODEL",
  "ANTHROPIC_DEFAULT_OPUS_MODEL",
  "ANTHROPIC_DEFAULT_SONNET_MODEL",
  "CLAUDE_CODE_SUBAGENT_MODEL",
];

const TIMEOUT_VARIABLES = [
  "API_TIMEOUT_MS",
  "CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS",
  "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS",
  "CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS",
  "CLAUDE_STREAM_IDLE_TIMEOUT_MS",
];

const SETTINGS = {
  disableSkillShellExecution: true,
  autoMemoryEnabled: false,
  // Otherwise the harness runs git of its own accord, unseen by the gate.
  includeGitInstructions: false,
};

interface Result {
  subtype: string;
  is_error: boolean;
  result?: string;
  errors?: string[];
}

function environment(launch: Launch, { modelUrl, programs }: LauncherContext): Record<string, string> {
  return {
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: launch.run_token,
    ...Object.fromEntries(MODEL_VARIABLES.map((name) => [name, launch.model])),
    CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: "1",
    CLAUDE_CODE_NO_MODEL_FALLBACK: "1",
    ...(launch.max_output_tokens !== null && { CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(launch.max_output_tokens) }),

    ...Object.fromEntries(TIMEOUT_VARIABLES.map((name) => [name, String(HOLD_MS)])),
    API_FORCE_IDLE_TIMEOUT: "0",
    CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: "0",

    // Before each command the harness runs the profiles in its home, and a snapshot of them that it keeps there. The
    // gate sees neither, so that home cannot be written. Commands get a writable one from the file.
    HOME: join(programs, "home"),
    CLAUDE_ENV_FILE: join(import.meta.dirname, "claude-code-shell.sh"),

    // The policy resolves every relative path from the workspace.
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
    SHELL: "/bin/bash",
    ENABLE_TOOL_SEARCH: "false",
    CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_ENTRYPOINT: "sdk-ts",
    BUN_ENABLE_CRASH_REPORTING: "0",
  };
}

function thinkingArguments(tokens: number | null): string[] {
  if (tokens === null) return [];
  return [tokens === 0 ? "--thinking=disabled" : `--max-thinking-tokens=${tokens}`];
}

function commandArguments(launch: Launch): string[] {
  const hooks = hookSettings(launch);
  return [
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--verbose",
    `--model=${launch.model}`,
    `--tools=${launch.tools.join(",")}`,
    ...thinkingArguments(launch.thinking_tokens),
    // The gate has decided each call before the harness sees it.
    "--permission-mode=bypassPermissions",
    "--allow-dangerously-skip-permissions",
    "--setting-sources=",
    `--settings=${JSON.stringify({ ...SETTINGS, hooks, disableAllHooks: !hooks })}`,
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
  ];
}

function inputLines({ task, instructions, repository }: Launch): string {
  const initialize = {
    type: "control_request",
    request_id: "initialize",
    request: { subtype: "initialize", appendSystemPrompt: instructions ?? undefined, agents: repository?.sub_agents },
  };
  const prompt = {
    type: "user",
    session_id: "",
    parent_tool_use_id: null,
    message: { role: "user", content: [{ type: "text", text: task }] },
    // Delivers the task as written: no slash command is run and no @file is read.
    client_composed: true,
  };
  return `${JSON.stringify(initialize)}\n${JSON.stringify(prompt)}\n`;
}

function parseResult(line: string): Result | undefined {
  const message = parseLine<Result & { type: string }>(line);
  return message?.type === "result" ? message : undefined;
}

export async function runClaudeCode(launch: Launch, context: LauncherContext): Promise<HarnessOutcome> {
  let result: Result | undefined;
  const end = await runHarnessProcess({
    program: join(context.programs, "claude"),
    args: commandArguments(launch),
    env: environment(launch, context),
    input: inputLines(launch),
    log: context.log,
    // A background task that ends starts another turn, with a result of its own.
    onLine: (line) => (result = parseResult(line) ?? result),
  });

  // A refusal by the provider arrives as subtype "success" with is_error set.
  if (result && !end.signal && (result.is_error || result.subtype !== "success")) {
    return { ok: false, message: result.result || result.errors?.join("\n") || `Claude Code ended: ${result.subtype}` };
  }
  if (result && end.code === 0) return { ok: true, message: result.result ?? "" };
  return { ok: false, message: describeCrash("Claude Code", end) };
}

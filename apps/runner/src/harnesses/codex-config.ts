import { readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Launch } from "@remit/contracts";
import { hookSettings } from "../repository/hooks.ts";
import { HOLD_MS, type LauncherContext } from "./launcher.ts";
import { inheritedEnvironment } from "./process.ts";

export const TOKEN_VARIABLE = "REMIT_RUN_TOKEN";
const STATE = "/tmp/.codex";
const SKILL_FOLDERS = [".agents/skills", ".codex/skills"];
/** Deeper than Codex looks. */
const MAX_SKILL_DEPTH = 10;

const FEATURES_OFF = [
  // These run or load things that the gate would not see.
  "plugins remote_plugin apps skill_mcp_dependency_install workspace_dependencies shell_snapshot code_mode_host",
  "daemon_auto_start guardian_approval",
  // A terminal would take input that is not whole commands.
  "unified_exec_tty",
  // These add tools that are not on the surface, or make requests that the facade refuses.
  "goals sleep_tool tool_suggest image_generation browser_use computer_use fast_mode ultrafast_mode incremental_tools",
  "enable_request_compression api_key_model_discovery unbounded_connection_retries",
].flatMap((line) => line.split(" "));

function toml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  if (typeof value === "string") return JSON.stringify(value.toWellFormed()).replaceAll("\x7f", "\\u007f");
  if (typeof value !== "object" || value === null) return String(value);
  const members = Object.entries(value).map(([key, member]) => `${toml(key)}=${toml(member)}`);
  return `{${members.join(",")}}`;
}

/** Codex loads a skill that a prompt names, even from a project that it does not trust, and has no one switch for that. */
function skillFiles(): string[] {
  const found = new Set<string>();
  const seen = new Set<string>();
  const queue = SKILL_FOLDERS.map((path) => ({ path, depth: 0 }));
  for (const { path, depth } of queue) {
    try {
      const real = realpathSync(path);
      if (basename(path).toLowerCase() === "skill.md") found.add(real);
      if (depth > MAX_SKILL_DEPTH || seen.has(real) || !statSync(real).isDirectory()) continue;
      seen.add(real);
      for (const name of readdirSync(real)) queue.push({ path: join(real, name), depth: depth + 1 });
    } catch {
      // What cannot be read here cannot be read by Codex either.
    }
  }
  return [...found];
}

/** As arguments, because a file could be rewritten by a command before a sub-agent reads it. */
export function configArguments(launch: Launch, { modelUrl, programs }: LauncherContext, catalog: string): string[] {
  const inherited = inheritedEnvironment();
  const hooks = hookSettings(launch);
  const config = {
    model: launch.model,
    model_catalog_json: catalog,
    model_provider: "remit",
    "model_providers.remit": {
      name: "remit",
      base_url: `${modelUrl}/v1`,
      env_key: TOKEN_VARIABLE,
      wire_api: "responses",
      stream_idle_timeout_ms: HOLD_MS,
    },
    ...(launch.instructions && { developer_instructions: launch.instructions }),

    // The gate has decided each call before the harness sees it. Codex would tell the model that it has a network.
    approval_policy: "never",
    sandbox_mode: "danger-full-access",
    include_permissions_instructions: false,

    projects: { [process.cwd()]: { trust_level: "untrusted" } },
    project_doc_max_bytes: 0,
    "skills.include_instructions": false,
    "skills.bundled.enabled": false,
    "skills.config": skillFiles().map((path) => ({ path, enabled: false })),
    allow_login_shell: false,
    shell_environment_policy: {
      inherit: "none",
      set: { ...inherited, PATH: `${inherited.PATH}:${join(programs, "codex-path")}` },
    },

    web_search: "disabled",
    "tools.update_plan.enabled": true,
    "tools.experimental_request_user_input.enabled": false,
    ...Object.fromEntries(FEATURES_OFF.map((name) => [`features.${name}`, false])),
    "features.hooks": hooks !== undefined,
    ...(hooks && { hooks }),
    "analytics.enabled": false,
    sqlite_home: STATE,
    log_dir: STATE,
  };
  const pairs = Object.entries(config).flatMap(([key, value]) => ["--config", `${key}=${toml(value)}`]);
  // The only hooks that Codex finds are these, which a person has approved.
  return hooks ? [...pairs, "--dangerously-bypass-hook-trust"] : pairs;
}

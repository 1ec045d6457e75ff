import { execFileSync } from "node:child_process";

interface Entry {
  slug: string;
  [key: string]: unknown;
}

/** The one bundled model that was made for plain tool calls. */
const PLAIN_MODEL = "gpt-5.5";
/** Models that take a freeform tool, which `apply_patch` is. */
const TAKES_FREEFORM = /(^|[/.])gpt-([5-9]|1\d)/;

/** Switches off what a model's own entry would switch on, whatever the configuration says. */
const GOVERNED = {
  // Code mode hides every call in one script.
  tool_mode: undefined,
  use_responses_lite: false,
  experimental_supported_tools: [],
  supports_search_tool: false,
  supports_reasoning_effort_updates: false,
  // The second version encrypts what agents say to each other, so no record could show it.
  multi_agent_version: "v1",
  // Some models default to a dearer tier.
  default_service_tier: undefined,
  service_tiers: [],
  additional_speed_tiers: [],
  input_modalities: ["text", "image"],
  upgrade: null,
};

function entryFor(model: string, bundled: readonly Entry[]): Entry {
  const name = model.slice(model.lastIndexOf("/") + 1);
  const [known] = bundled.filter(({ slug }) => name.startsWith(slug)).sort((a, b) => b.slug.length - a.slug.length);
  if (known) return { ...known, slug: model };
  const plain = bundled.find(({ slug }) => slug === PLAIN_MODEL);
  if (!plain) throw new Error(`Codex has no entry for ${PLAIN_MODEL}. Install Remit again to get the pinned version.`);
  // With no entry that matches, Codex uses its own defaults, and takes patches as commands.
  if (!TAKES_FREEFORM.test(model)) return { ...plain, visibility: "hide" };
  // Not every such model takes the plain one's settings, so they are left to the provider.
  const unset = { default_reasoning_level: null, support_verbosity: false, supports_image_detail_original: false };
  return { ...plain, slug: model, ...unset };
}

/** Codex's list of models, cut down to the run's one. */
export function modelCatalog(program: string, env: Record<string, string>, model: string): string {
  const listed = execFileSync(program, ["debug", "models", "--bundled"], {
    env,
    cwd: "/",
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 24,
  });
  const { models } = JSON.parse(listed) as { models: Entry[] };
  return JSON.stringify({ models: [{ ...entryFor(model, models), ...GOVERNED }] });
}

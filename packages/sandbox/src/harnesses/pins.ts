export type BuiltInHarness = "claude-code" | "codex";
export type Architecture = "x64" | "arm64";

/** An npm package that holds a harness's programs for one kind of Linux. */
export interface Build {
  /** What it is installed as, and what npm is asked for. */
  name: string;
  spec: string;
  /** `name` is where it goes within the sandbox's folder of harnesses. */
  programs: { file: string; name: string; sha256: string }[];
}

export interface PinnedHarness {
  title: string;
  version: string;
  /** The first needs glibc or nothing, and is the one that an image gets. */
  builds: Record<Architecture, [Build, ...Build[]]>;
  /** Names in the same folder, and what each is a link to. */
  links: Record<string, string>;
}

const CLAUDE_CODE = "0.3.358";
const CODEX = "0.177.3";

function claudeCode(variant: string, sha256: string): Build {
  const name = `@anthropic-ai/claude-agent-sdk-linux-${variant}`;
  return { name, spec: `${name}@${CLAUDE_CODE}`, programs: [{ file: "claude", name: "claude", sha256 }] };
}

function codex(architecture: Architecture, sha256: { codex: string; rg: string }): Build {
  const vendor = `vendor/${architecture === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;
  return {
    name: `@openai/codex-linux-${architecture}`,
    spec: `@openai/codex@${CODEX}-linux-${architecture}`,
    programs: [
      { file: `${vendor}/bin/codex`, name: "codex", sha256: sha256.codex },
      // Its prompts tell the model to use this.
      { file: `${vendor}/codex-path/rg`, name: "codex-path/rg", sha256: sha256.rg },
    ],
  };
}

export const PINNED: Record<BuiltInHarness, PinnedHarness> = {
  "claude-code": {
    title: "Claude Code",
    version: CLAUDE_CODE,
    builds: {
      x64: [
        claudeCode("x64", "b4867406bbf4053e627d466a46dde08b509962e4f0cd240deefc08ed440617d5"),
        claudeCode("x64-musl", "ef4c574a90b1cfe128cd39f4a607567fad10312e130db64057e9a60ed3c4c3ac"),
      ],
      arm64: [
        claudeCode("arm64", "8e28298e689f84b8fbe66f09ecf9acade601a50383a2bf4631bb33dd1c21c401"),
        claudeCode("arm64-musl", "a2230d0f55f27861ab333ed08f6ca78b995e67e7834e4de0f19c07c3f909ae96"),
      ],
    },
    // Its home is read-only, and its task list is the one thing that it must keep there.
    links: { "home/.claude/tasks": "/tmp" },
  },
  codex: {
    title: "Codex",
    version: CODEX,
    builds: {
      x64: [
        codex("x64", {
          codex: "09896056e5ecc23fa753f5bc300cdde6bf0226f5d09aa2fe9f3e7271bfc72d5e",
          rg: "a60f4ad2206cb0234c077d9789231fd8a0f9895ff2e2dbbb3d2c944dc14b2613",
        }),
      ],
      arm64: [
        codex("arm64", {
          codex: "84ca8a7c07da3efff57c517d4e7936b73c6297d6be744c2281acebcd48de82f8",
          rg: "f27e3e91d65cb9c31bbc607444a9d315ad5657ac4f2794991832d5d1f9e8b2f7",
        }),
      ],
    },
    links: {
      // Its prompts name this too. Under that name, its own binary applies a patch.
      "codex-path/apply_patch": "../codex",
      // Its home is read-only, and it does not start unless it can write this.
      "home/installation_id": "/tmp/.codex-id",
    },
  },
};

export const BUILT_IN_HARNESSES = Object.keys(PINNED) as BuiltInHarness[];

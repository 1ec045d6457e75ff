import { OUTPUT_FOLDER, SKILLS_FOLDER } from "@remit/contracts";

/** Where things are inside a sandbox, under every provider. */
export const INSIDE = {
  workspace: "/workspace",
  output: OUTPUT_FOLDER,
  home: "/tmp/home",
  skills: SKILLS_FOLDER,
  node: "/opt/node",
  runner: "/opt/remit/runner",
  harnesses: "/opt/remit/harnesses",
  /** The operator's folder that a custom harness names. */
  custom: "/opt/agent",
  socketDir: "/run/remit",
  /** The starting commit's history. Only the checkout and the diff see it. */
  history: "/run/history",
} as const;

export const AGENT_UID = 1000;

export const ENVIRONMENT = {
  PATH: `${INSIDE.node}/bin:/usr/local/bin:/usr/bin:/bin`,
  HOME: INSIDE.home,
  USER: "agent",
  LANG: "C.UTF-8",
  TMPDIR: "/tmp",
};

export const NODE_COMMAND = [`${INSIDE.node}/bin/node`, "--disable-warning=ExperimentalWarning"];

export const RUNNER_COMMAND = [...NODE_COMMAND, `${INSIDE.runner}/src/main.ts`, INSIDE.socketDir, INSIDE.harnesses];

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

/** `gateway` is the folder of the gateways' sockets, the port of a pod's keeper, or `-` if the worker carries that traffic over the standard streams. */
export function runnerCommand(gateway: string): string[] {
  return [...NODE_COMMAND, `${INSIDE.runner}/src/main.ts`, gateway, INSIDE.harnesses];
}

/** The accounts that a sandbox knows, as its files in /etc. */
export const ACCOUNTS = {
  passwd: `agent:x:${AGENT_UID}:${AGENT_UID}::${INSIDE.home}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `agent:x:${AGENT_UID}:\nnogroup:x:65534:\n`,
};

/** The least that a file counts against the disk limit, so that empty ones cannot use up the inodes for nothing. */
export const ENTRY_BYTES = 4096;

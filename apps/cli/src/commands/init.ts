import { writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { RemitError } from "@remit/contracts";
import { parseDocuments } from "@remit/core";
import { type Command, Option } from "commander";
import { stringify } from "yaml";
import { findRepository, resourceName } from "../client/git.ts";
import { readLogin } from "../client/login-file.ts";
import { printResult } from "../output/result.ts";

interface InitOptions {
  agent?: string;
  harness: keyof typeof SETUPS;
  model?: string;
  baseUrl?: string;
  force?: true;
}

const FILE = "remit.yaml";
const SETUPS = {
  "claude-code": { provider: "anthropic", keyVariable: "ANTHROPIC_API_KEY", model: "claude-sonnet-4-5" },
  codex: { provider: "openai", keyVariable: "OPENAI_API_KEY", model: "gpt-5.6-sol" },
};

const scalar = (value: string): string => stringify(value, { lineWidth: 0 }).trimEnd();

function resources(agent: string, { harness, model, baseUrl }: InitOptions): string {
  const { provider, keyVariable, model: usualModel } = SETUPS[harness];
  return `# Apply with: remit apply -f ${FILE}
kind: Connection
name: ${provider}
type: ${provider}
${baseUrl ? `base_url: ${scalar(baseUrl)}\n` : ""}# The key is read from your environment when you apply, so this file is safe to commit.
secret: { from_env: ${keyVariable} }
---
kind: Agent
name: ${scalar(agent)}
harness: ${harness}
model: ${scalar(model ?? usualModel)}
connection: ${provider}
# Built in: edits, builds and tests freely, and asks before pushing, deleting a tree or running anything unlisted.
policy: standard
instructions: Change as little as you can. There is no network, so use only what is installed.
`;
}

function nextSteps(file: string, agent: string, keyVariable: string, signedIn: boolean): string {
  const steps = [
    ...(signedIn ? [] : ["remit login   # or export the REMIT_TOKEN that `remit admin bootstrap` prints"]),
    ...(process.env[keyVariable] ? [] : [`export ${keyVariable}=...`]),
    `remit apply -f ${file}`,
    `remit run --agent ${agent} --repo . --task "Fix the failing test" --wait`,
  ];
  return `Wrote ${file}. Next:\n${steps.map((step) => `  ${step}`).join("\n")}`;
}

export function addInit(program: Command): void {
  program
    .command("init")
    .description(`write a connection and an agent for this repository into ${FILE}`)
    .option("--agent <name>", "the agent's name (default: the repository's)")
    .addOption(new Option("--harness <name>", "the harness").choices(Object.keys(SETUPS)).default("claude-code"))
    .option("--model <name>", `the model (default: ${SETUPS["claude-code"].model}, or ${SETUPS.codex.model} for codex)`)
    .option("--base-url <url>", "your company's own gateway to the model")
    .option("--force", `replace an existing ${FILE}`)
    .action(async (options: InitOptions, command: Command) => {
      const { root } = await findRepository(process.cwd());
      const agent = options.agent ?? resourceName(root);
      const file = relative(process.cwd(), join(root, FILE));
      const content = resources(agent, options);
      const faults = parseDocuments(content, file).issues.map(({ message }) => message);
      if (faults.length > 0) throw new RemitError("invalid_input", `${faults.join("\n")}\nNothing was written.`);
      await writeFile(file, content, { flag: options.force ? "w" : "wx" }).catch((error: NodeJS.ErrnoException) => {
        throw error.code === "EEXIST" ? new Error(`${file} exists. Edit it, or run \`remit init --force\`.`) : error;
      });
      const { provider, keyVariable } = SETUPS[options.harness];
      const signedIn = Boolean(process.env.REMIT_TOKEN || (await readLogin().catch(() => null)));
      printResult(command, { file, agent, connection: provider }, () => nextSteps(file, agent, keyVariable, signedIn));
    });
}

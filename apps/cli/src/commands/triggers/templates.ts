import { writeFile } from "node:fs/promises";
import { ApiError, type Client, Name, type TemplateChoices, TemplateName } from "@remit/contracts";
import { Argument, type Command, InvalidArgumentError } from "commander";
import { note } from "../../../bootstrap/progress.js";
import { escapeText } from "../../output/terminal.ts";
import { action, changing, listed, type Outcome, said } from "../action.ts";
import { describeApplied } from "../apply.ts";
import { repeated } from "../arguments.ts";

interface UseOptions extends Omit<TemplateChoices, "registry_host" | "repository"> {
  repo?: string;
  registryHost?: string;
  output?: string;
  yes?: true;
  reason?: string;
}

const flagOf = (choice: string): string => `--${choice === "repository" ? "repo" : choice.replace("_", "-")}`;

function parseRepository(value: string): string {
  if (Name.safeParse(value).success) return value;
  throw new InvalidArgumentError("Give the name of a registered repository, as `remit get repositories` lists it.");
}

/** The server speaks of its own input, and of lines in a file that nobody here has seen. */
function inFlags(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const { code, detail, issues } = error.problem;
  if (issues?.length) throw new Error([...issues.map(({ message }) => message), "Nothing was created."].join("\n"));
  if (code !== "invalid_input") throw error;
  throw new Error(detail.replace(/^(\w+):/, (_all, choice: string) => `${flagOf(choice)}:`));
}

async function list(client: Client): Promise<Outcome> {
  const { items } = await client.call("listTemplates", {});
  return listed(items, "", ["NAME", "NEEDS", "DOES"], ({ name, needs, about }) => [
    name,
    ["connection", ...needs].map(flagOf).join(" "),
    about,
  ]);
}

async function use(client: Client, template: TemplateName, options: UseOptions): Promise<Outcome> {
  const { repo, registryHost, output, yes, reason: _, ...choices } = options;
  if (output && yes)
    throw new Error("Choose one: -o writes the file for you to apply, and --yes applies it without one.");
  const { name, yaml } = await client
    .call("renderTemplate", {
      ...choices,
      template,
      repository: repo,
      registry_host: registryHost,
    })
    .catch(inFlags);
  if (output === "-") return [{ name, yaml }, escapeText(yaml.trimEnd())];
  if (output) {
    await writeFile(output, yaml, { flag: "wx" }).catch((error: NodeJS.ErrnoException) => {
      const why = error.code === "EEXIST" ? `${output} exists` : `Cannot write ${output} (${error.code})`;
      throw new Error(`${why}. Name another file.`);
    });
    return said({ file: output }, `Wrote ${output}. Next: remit apply -f ${output}`);
  }
  const files = [{ name: `${name}.yaml`, content: yaml }];
  const preview = await client.call("apply", { files, dry_run: true }).catch(inFlags);
  const taken = preview.resources.find(({ change }) => change === "updated");
  if (taken) throw new Error(`There is another ${taken.kind.toLowerCase()} named ${name}. Choose a name with --name.`);
  const { resources, warnings } = yes ? await client.call("apply", { files }) : preview;
  for (const warning of warnings) note(`Warning: ${warning}`);
  const advice = yes
    ? `Next: remit triggers show ${name}`
    : "This was a preview, so nothing has changed. Add --yes to create these, or -o FILE to keep the file.";
  return [resources, describeApplied(resources), advice];
}

export function addTemplates(program: Command): void {
  const templates = program.command("templates").description("create an agent, a policy and a trigger in one step");
  templates.command("list").description("list the templates").action(action(list));
  changing(templates, "use", "preview a template, and with --yes apply it")
    .addArgument(new Argument("<template>").choices(TemplateName.options))
    .requiredOption("--connection <name>", "the model's connection")
    .option("--repo <name>", "a registered repository", parseRepository)
    .option("--github <name>", "the connection of a GitHub App")
    .option("--repositories <glob>", "at GitHub, such as acme/*; may be repeated", repeated)
    .option("--name <name>", "of the agent, the policy and the trigger (default: the template's)")
    .option("--team <slug>", "the team that will own them")
    .option("--model <name>", "(default: the connection's first, or its provider's usual one)")
    .option("--policy <name>", "use this policy, and create none")
    .option("--timezone <zone>", "for the nightly audit (default: UTC)")
    .option("--registry-host <host>", "for the nightly audit: the host that has the advisories")
    .option("-o, --output <file>", "only write the file, to edit or to commit; - prints it")
    .option("--yes", "apply it")
    .action(action(use));
}

import { Argument, type Command } from "commander";
import { printResult, wantsJson } from "../output/result.ts";
import { fields } from "../output/table.ts";
import { parseCount } from "./arguments.ts";

const SERVERS = ["web", "gateway", "worker"] as const;

/** The commands that run on the host. Their code is loaded only when they are called. */
export function addOperatorCommands(program: Command): void {
  program
    .command("up")
    .description("set up all that Remit needs, and serve")
    .option("--logs", "print the servers' logs on stdout, and not into the data folder")
    .action(async ({ logs }: { logs?: true }, command: Command) => {
      const { up } = await import("../operator/up.ts");
      await up({ logs: logs === true, json: wantsJson(command) });
    });

  program
    .command("demo")
    .description("run the sample under governance, with a scripted model")
    .option("--yes", "answer the approval, and exit when the run ends")
    .action(async ({ yes }: { yes?: true }, command: Command) => {
      const { demo } = await import("../operator/demo.ts");
      await demo({ yes: yes === true, json: wantsJson(command) });
    });

  program
    .command("migrate")
    .description("make a deployment's database roles, schema and keys ready; safe to repeat")
    .action(async (_options: object, command: Command) => {
      await (await import("../operator/deployed/migrate.ts")).migrate();
      printResult(command, { migrated: true }, () => "The roles, the schema and the keys are ready.");
    });

  program
    .command("serve")
    .description("run one server of a deployment in the foreground, once `remit migrate` has run")
    .addArgument(new Argument("<server>").choices(SERVERS))
    .option("--host <address>", "where web listens", "127.0.0.1")
    .option("--wait <seconds>", "how long to wait for `remit migrate`", parseCount)
    .action(async (server: (typeof SERVERS)[number], { host, wait = 0 }: { host: string; wait?: number }) => {
      await (await import("../operator/deployed/serve.ts")).serve(server, { host, wait });
    });

  const admin = program.command("admin").description("commands for the operator, on the host");
  admin
    .command("setup-link")
    .description("print the one-time link that creates the first owner")
    .action(async (_options: object, command: Command) => {
      const link = await (await import("../operator/setup-link.ts")).setupLink();
      printResult(command, { setup_url: link }, () => link);
    });

  admin
    .command("image")
    .description("build the sandbox's image with every harness, for a cluster")
    .requiredOption("--tag <name>", "what to call it, such as registry.example.com/remit-sandbox:1")
    .action(async ({ tag }: { tag: string }, command: Command) => {
      const { buildImage } = await import("../operator/image.ts");
      await buildImage(tag);
      printResult(command, { image: tag }, () => `Built ${tag}. Next: docker push ${tag}`);
    });

  admin
    .command("bootstrap")
    .description("create an organisation and its owner, or give its owner a new token and link")
    .requiredOption("--org <slug>", "the organisation's short name")
    .requiredOption("--email <address>", "the owner's address")
    .option("--trust-account", "accept an account at that address that was made from an invitation's link")
    .action(
      async ({ org, email, trustAccount }: { org: string; email: string; trustAccount?: true }, command: Command) => {
        const { bootstrap } = await import("../operator/bootstrap.ts");
        const result = await bootstrap(org, email, trustAccount);
        printResult(command, result, () =>
          [
            fields({ Organisation: org, Owner: email, "Sign in, once": result.sign_in_url }),
            "\n# For the command line. The token is not shown again.",
            `export REMIT_URL=${result.url}\nexport REMIT_TOKEN=${result.token}`,
          ].join("\n"),
        );
      },
    );
}

import { join } from "node:path";
import { note } from "../../bootstrap/progress.js";
import { print, toJson } from "../output/terminal.ts";
import { allEnded } from "./all-ended.ts";
import { readInstall } from "./install.ts";
import { ignoreInterrupt, startLifetime } from "./lifetime.ts";
import { sandboxProblem } from "./platform.ts";
import { prepare } from "./prepare.ts";
import { startServers } from "./servers.ts";

interface UpOptions {
  logs: boolean;
  json: boolean;
}

async function serve({ logs, json }: UpOptions): Promise<void> {
  const install = readInstall();
  const life = startLifetime();
  await using stack = new AsyncDisposableStack();
  const environment = await prepare(install, stack, life);

  const starting = startServers(install, environment, { stack, life, logs });
  const checking = sandboxProblem(environment);
  const linking = import("@remit/services/start").then(({ createSetupLink, readSettings }) =>
    createSetupLink(readSettings(environment)),
  );
  const [link, problem] = await allEnded([linking, checking, starting]);

  if (problem) note(`${problem}\nUntil then Remit serves its records, and runs no agent.`);
  if (!logs) note(`The servers' logs are in ${join(install.dataDir, "logs")}. Ctrl-C stops Remit.`);
  const invitation = link ? `\nCreate the owner with this link, which works once:\n  ${link}` : "";
  print(
    json ? toJson({ url: install.publicUrl, setup_url: link }) : `Remit is ready at ${install.publicUrl}${invitation}`,
  );
  await life
    .ended()
    .finally(() =>
      note(
        life.hurry.aborted ? "Stopping Remit ..." : "Stopping Remit once its runs have drained. Ctrl-C ends them now.",
      ),
    );
}

export function up(options: UpOptions): Promise<void> {
  return serve(options).catch(ignoreInterrupt);
}

import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Run } from "@remit/contracts";
import { IS_PACKAGE } from "../../bootstrap/places.js";
import { note } from "../../bootstrap/progress.js";
import { followRun } from "../client/follow.ts";
import { openSession, type Session } from "../client/session.ts";
import type { Environment } from "../local/data-folder.ts";
import { freePort } from "../local/ports.ts";
import { colourDiff } from "../output/diff.ts";
import { describeRun } from "../output/runs.ts";
import { print, toJson } from "../output/terminal.ts";
import { timelineLine } from "../output/timeline.ts";
import { loopbackUrl } from "../settings.ts";
import { type Install, readInstall } from "./install.ts";
import { ignoreInterrupt, startLifetime } from "./lifetime.ts";
import { sandboxProblem, withPlatform } from "./platform.ts";
import { prepare } from "./prepare.ts";
import { startServers } from "./servers.ts";

interface DemoOptions {
  yes: boolean;
  json: boolean;
}

const OWNER = { slug: "demo", email: "demo@example.com" };

const INTRODUCTION = `
The real Claude Code will now fix a failing test in a sample repository, inside a sandbox.
The model is scripted: no provider is called, and the cost is what its tokens would have cost.
`;

/** An install of its own, so that the demo's owner never takes the place of a real install's first owner. */
async function demoInstall(): Promise<Install> {
  const real = readInstall();
  const port = await freePort(real.port).catch(() => freePort());
  return {
    dataDir: join(real.dataDir, "demo"),
    port,
    publicUrl: port === real.port ? real.publicUrl : loopbackUrl(port),
  };
}

async function runSample(
  session: Session,
  environment: Environment,
  { yes, json }: DemoOptions,
  signal: AbortSignal,
): Promise<Run> {
  const { client } = session;
  const stream = json ? process.stderr : process.stdout;
  const say = json ? note : print;
  say(INTRODUCTION);
  const { id } = await client.call("startSample", {});
  for await (const event of followRun(client, id, signal)) {
    const line = timelineLine(event, stream);
    if (line) say(line);
    if (event.type !== "approval.requested") continue;
    const { approval_id } = event.payload;
    if (yes) {
      await client.call("approve", { approval_id, note: "Answered by remit demo --yes." });
      continue;
    }
    const next = session.path(`approvals/${approval_id}`);
    const link = await withPlatform(environment, (services, platform) =>
      services.createSignInLink(platform, { email: OWNER.email, next }),
    );
    say(`\nThe agent is waiting for you. This link signs you in, once, to approve or deny the call:\n  ${link}\n`);
  }
  return client.call("getRun", { run_id: id });
}

export async function demo(options: DemoOptions): Promise<void> {
  const install = await demoInstall();
  const life = startLifetime();
  await using stack = new AsyncDisposableStack();
  const environment = await prepare(install, stack, life);
  const problem = await sandboxProblem(environment);
  if (problem) throw new Error(`${problem}\nThe demo ran nothing, since Remit never runs an agent without a sandbox.`);
  await startServers(install, environment, { stack, life, logs: false });

  const { token } = await withPlatform(environment, (services, platform) =>
    services.bootstrapOrganisation(platform, OWNER),
  );
  const session = await openSession(loopbackUrl(install.port), token);
  const run = await runSample(session, environment, options, life.signal).catch((error: unknown) => {
    life.signal.throwIfAborted();
    throw error;
  });
  const hasDiff = run.artifacts.some(({ kind }) => kind === "diff");
  const diff = hasDiff ? await text(await session.client.call("getRunDiff", { run_id: run.id })) : "";
  const page = options.yes ? null : install.publicUrl + session.path(`runs/${run.id}`);
  print(options.json ? toJson({ ...run, diff }, 2) : `\n${colourDiff(diff)}\n\n${describeRun(run, page)}\n`);

  if (run.status !== "completed") {
    note(`The sample did not complete. The servers' logs are in ${join(install.dataDir, "logs")}.`);
    process.exitCode = 1;
  }
  note(`To govern an agent of your own, run \`${IS_PACKAGE ? "remit up" : "npm start"}\`.`);
  if (options.yes) return;
  note("The dashboard stays up until you press Ctrl-C.");
  await life.ended().catch(ignoreInterrupt);
}

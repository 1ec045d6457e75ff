import type { Client } from "@remit/contracts";
import { Argument, type Command, Option } from "commander";
import { readTeams } from "../../client/lookup.ts";
import { action, changing, type Outcome, said } from "../action.ts";
import { repeated } from "../arguments.ts";
import { shortIdArgument } from "../short-ids.ts";

type Share = (client: Client, which: string, team_ids: string[]) => Promise<{ shared_with: string[] }>;

const KINDS: Record<string, Share> = {
  run: (client, run_id, team_ids) => client.call("shareRun", { run_id, team_ids }),
  connection: (client, name, team_ids) => client.call("shareConnection", { name, team_ids }),
  repository: (client, name, team_ids) => client.call("shareRepository", { name, team_ids }),
};

function sharing(kind: string, share: Share) {
  return async (
    client: Client,
    which: string,
    { team = [], none }: { team?: string[]; none?: true },
  ): Promise<Outcome> => {
    if (team.length === 0 && !none) throw new Error("Name each team with --team, or stop sharing with --none.");
    const teams = await readTeams(client);
    const result = await share(
      client,
      which,
      team.map((slug) => teams.named(slug).id),
    );
    const slugs = result.shared_with.map((id) => teams.slugOf(id)).join(", ");
    return said(result, `The ${kind} ${which} is shared with ${slugs || "no other team"}.`);
  };
}

export function addShare(program: Command): void {
  const parent = program.command("share").description("let other teams see a run, or use a connection or a repository");
  for (const [kind, share] of Object.entries(KINDS)) {
    changing(parent, kind, `set all the other teams that a ${kind} is shared with`)
      .addArgument(kind === "run" ? shortIdArgument("run") : new Argument("<name>"))
      .option("--team <slug>", "a team to share with; repeat it for more", repeated)
      .addOption(new Option("--none", "stop sharing").conflicts("team"))
      .action(action(sharing(kind, share)));
  }
}

import { type Agent, RemitError, type TriggerDocument } from "@remit/contracts";
import { findActiveAgent } from "../agents/read.ts";
import { connectionFor } from "../github/trigger.ts";
import type { Context } from "../operation/define.ts";
import { visibleTeams } from "../organisations/teams.ts";
import { resolveRepository } from "../repositories/resolve.ts";
import { chooseConnections, refusePersonal } from "../runs/choose-connections.ts";

/** A trigger belongs to its agent's team, since that is who sees its runs. */
export async function agentOf(context: Context, { agent: name, team }: TriggerDocument): Promise<Agent> {
  const agent = await findActiveAgent(context, name);
  if (!agent)
    throw new RemitError("unknown_reference", `There is no agent ${name}, or it is archived. Apply it first.`);
  const slug = (await visibleTeams(context)).find(({ id }) => id === agent.team_id)?.slug;
  if (team === undefined || team === slug) return agent;
  throw new RemitError("invalid_document", `A trigger belongs to its agent's team, which is ${slug}. Remove \`team\`.`);
}

/** Refuses now what would keep every run from starting. Gives the id of a github trigger's App. */
export async function checkReferences(
  context: Context,
  agent: Agent,
  document: TriggerDocument,
): Promise<string | null> {
  const user = { teamId: agent.team_id, memberId: context.caller.member.id };
  const { model, servers, registries } = await chooseConnections(context.db, user, agent.document);
  refusePersonal([model, ...servers, ...registries]);
  if (document.repository === undefined) return (await connectionFor(context, agent.team_id, document)).id;
  const { name, url } = await resolveRepository(context, agent.team_id, { name: document.repository }).catch(
    (error: unknown) => {
      if (!(error instanceof RemitError)) throw error;
      const fault = `The agent's team has no repository ${document.repository}, or it is archived.`;
      throw new RemitError("unknown_reference", `${fault} Apply a \`kind: Repository\` with its URL.`);
    },
  );
  if (url) return null;
  throw new RemitError(
    "unknown_reference",
    `The repository ${name} is uploaded for each run. A trigger needs one with a URL.`,
  );
}

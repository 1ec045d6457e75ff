import { type AgentDocument, isModelProvider, RemitError } from "@remit/contracts";
import type { TenantDb } from "@remit/db";
import { connectionNamed, requireType, type User } from "../connections/bind.ts";
import type { ConnectionRow } from "../connections/read.ts";

export interface ChosenConnections {
  model: ConnectionRow;
  /** The agent's, which stays in force for what it says of production. */
  usualModel: ConnectionRow;
  servers: ConnectionRow[];
  registries: ConnectionRow[];
  /** The caller's own, for fetching and publishing. */
  git: ConnectionRow[];
}

const isGit = ({ type }: ConnectionRow): boolean => type === "git" || type === "github";

async function ownConnection(db: TenantDb, user: User, agent: AgentDocument, name: string): Promise<ConnectionRow> {
  const row = await connectionNamed(db, user, name);
  if (row.memberId === null) {
    throw new RemitError(
      "invalid_input",
      `A run can add only your own connections, and ${name} is a team's. Name it in the agent or the repository.`,
    );
  }
  if (isGit(row) || agent.personal_connections) return row;
  throw new RemitError(
    "forbidden",
    `The agent ${agent.name} takes no ${row.type} connection of yours. It needs \`personal_connections: true\`.`,
  );
}

/** An agent's connections, with those that whoever starts a run adds. Their own for a model takes the agent's place. */
export async function chooseConnections(
  db: TenantDb,
  user: User,
  agent: AgentDocument,
  added: readonly string[] = [],
): Promise<ChosenConnections> {
  const usualModel = await connectionNamed(db, user, agent.connection);
  const rows = new Map<string, ConnectionRow>();
  for (const name of agent.connections ?? []) {
    rows.set(name, requireType(await connectionNamed(db, user, name), ["mcp", "registry"], "An agent's `connections`"));
  }
  for (const name of added) rows.set(name, await ownConnection(db, user, agent, name));
  const all = [...rows.values()];
  const [model = usualModel, second] = all.filter(({ type }) => isModelProvider(type));
  if (second) throw new RemitError("invalid_input", `A run has one model, so add ${model.name} or ${second.name}.`);
  return {
    model: requireType(model, [usualModel.type], `The agent ${agent.name}`),
    usualModel,
    servers: all.filter(({ type }) => type === "mcp"),
    registries: all.filter(({ type }) => type === "registry"),
    git: all.filter(isGit),
  };
}

/** Whoever can call a trigger would otherwise act with its owner's own credentials. */
export function refusePersonal(used: readonly ConnectionRow[]): void {
  const own = used.find(({ memberId }) => memberId !== null);
  if (!own) return;
  throw new RemitError(
    "conflict",
    `A trigger uses no personal connection, and ${own.name} is one. Give the agent a team's.`,
  );
}

import type { Findings } from "../connections/probe.ts";
import { problemIn } from "../connections/visit.ts";
import { McpProblem } from "./problem.ts";
import { reach, type Visit } from "./reach.ts";
import { takeSnapshot } from "./snapshot.ts";

const MAX_NAME = 100;

async function refusesStrangers({ egress, signal, row }: Visit): Promise<boolean> {
  const { openLink } = await import("./link.ts");
  try {
    await (await openLink({ egress, url: row.baseUrl, headers: {}, signal })).close(true);
    return false;
  } catch (error) {
    return error instanceof McpProblem && (error.status === 401 || error.status === 403);
  }
}

/** Greets the server and lists its tools. It calls none. */
export async function probeMcp(visit: Visit): Promise<Findings> {
  const link = await reach(visit);
  const called = link.serverName && link.serverName.length <= MAX_NAME ? `, and calls itself ${link.serverName}` : "";
  const findings: Findings = {
    established: [`The server speaks MCP${called}.`],
    not_established: ["That any tool works, or may be used with this credential: none was called."],
    problem: null,
  };
  try {
    const { count, changed } = await takeSnapshot(visit, link, true);
    const review = changed ? " They differ from the accepted ones, which runs keep until the change is accepted." : "";
    findings.established.push(`It lists ${count} ${count === 1 ? "tool" : "tools"}.${review}`);
  } catch (error) {
    return { ...findings, problem: problemIn(visit, error) };
  } finally {
    await link.close(true);
  }
  if (visit.row.settings.auth === "none") return findings;
  if (await refusesStrangers(visit))
    findings.established.push("It takes the credential, and refuses a caller with none.");
  else findings.not_established.push("That the credential is valid: the server does not refuse a caller with none.");
  return findings;
}

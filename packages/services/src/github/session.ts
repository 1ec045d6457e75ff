import { ConnectionUnusable, whyUnusable } from "../connections/bind.ts";
import { openCredential } from "../connections/credential.ts";
import { connectionWithId } from "../connections/rows.ts";
import { organisationRow } from "../organisations/read.ts";
import { covers, githubName } from "../repositories/address.ts";
import { placeOf } from "../repositories/connection.ts";
import { openApp, type Purpose } from "../repositories/github-app.ts";
import { type GitHub, github, type Line } from "../repositories/github.ts";
import { noteApp } from "./rows.ts";
import { AppIdentity } from "./shapes.ts";
import { inTurn, type Turn } from "./turn.ts";

/** The App, about one repository. */
export interface Session {
  self: AppIdentity;
  /** Lends the API under a token for this repository and purpose. Each route's `owner` and `repo` are filled in. */
  visit<Result>(purpose: Purpose, use: (api: GitHub) => Promise<Result>): Promise<Result>;
}

/** Checks the connection as it stands now. Throws ConnectionUnusable. */
export async function openSession(turn: Turn, line: Line, teamId: string, url: string): Promise<Session> {
  const { row, secret, name } = await inTurn(turn, async (work) => {
    const found = await connectionWithId(work.db, turn.connectionId);
    const why = whyUnusable(found, { teamId, memberId: "" });
    if (why) throw new ConnectionUnusable(why);
    if ((await organisationRow(work.db)).closedAt) throw new ConnectionUnusable("The organisation has been closed.");
    const covered = found.settings.app_id !== undefined && covers(placeOf(found), url) && githubName(url);
    if (!covered) throw new ConnectionUnusable(`The connection ${found.name} is no longer an App for ${url}.`);
    return { row: found, secret: (await openCredential(work, found)).secret, name: covered };
  });
  const app = await openApp(line, placeOf(row), secret);
  // Asked each time, because an App can be renamed.
  const self = await app.api("GET /app", {}, AppIdentity);
  await inTurn(turn, ({ db }) => noteApp(db, row.id, { slug: self.slug }));
  return {
    self,
    visit: (purpose, use) =>
      app.withToken(name, purpose, (token) => {
        const api = github(line, row.baseUrl, token);
        return use((route, parameters, ...rest) => api(route, { ...name, ...parameters }, ...rest));
      }),
  };
}

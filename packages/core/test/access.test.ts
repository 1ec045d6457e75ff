import type { Grant } from "@remit/contracts";
import { expect, test } from "vitest";
import { can, whyCannotVote } from "../src/index.ts";

test("a role on a team reaches neither another team nor the organisation", () => {
  const onTeam: Grant[] = [{ role: "admin", team_id: "a" }];
  expect([can(onTeam, "runs:create", "a"), can(onTeam, "runs:create", "b"), can(onTeam, "policies:write")]).toEqual([
    true,
    false,
    false,
  ]);
  expect(can([{ role: "admin", team_id: null }], "policies:write")).toBe(true);
});

test("a voter needs the permission and an entry of every list, and votes once, never for their own run if barred", () => {
  const voter = { id: "voter", teams: ["platform"], grants: [{ role: "approver", team_id: "a" }] satisfies Grant[] };
  const terms = { expires_in_ms: 1, quorum: 2, allow_self: false, from: [["team:platform", "role:owner"]] };
  const why = (changes: object) =>
    whyCannotVote(voter, { terms, teamId: "a", startedBy: "other", voted: [], ...changes });
  expect(why({})).toBeNull();
  expect(why({ teamId: "b" })).toContain("approver role");
  expect(why({ startedBy: "voter" })).toContain("that you started");
  expect(why({ voted: ["voter"] })).toContain("You have voted");
  expect(why({ terms: { ...terms, from: [...terms.from, ["role:admin"]] } })).toContain("role:admin");
});

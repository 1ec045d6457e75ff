import { IDLE_AFTER_DAYS, type ReviewReport, STALE_AFTER_DAYS } from "@remit/contracts";
import { sum } from "../figures.ts";
import { count } from "./words.ts";

export interface ReviewSection {
  title: string;
  /** What to say when it has no rows. */
  none: string;
  /** `flags` is what a reviewer should look at. */
  rows: { title: string; detail: string; flags: string[] }[];
}

type Rows = ReviewSection["rows"];

const flagged = (flags: Record<string, unknown>): string[] => Object.keys(flags).filter((flag) => flags[flag]);

function describeRoles(roles: ReviewReport["people"][number]["roles"]): string {
  const each = roles.map(({ role, team, via }) => `${role}${team ? ` on ${team}` : ""}${via ? ` (group ${via})` : ""}`);
  return each.join(", ") || "no role";
}

function people(report: ReviewReport): Rows {
  return report.people.map(({ name, email, roles, second_factor, single_sign_on, idle }) => ({
    title: name === email ? email : `${email} (${name})`,
    detail: `${describeRoles(roles)}${single_sign_on ? "; single sign-on" : ""}`,
    flags: flagged({
      "No second factor": !second_factor,
      [idle?.since ? `Last seen ${idle.since}` : "Never seen"]: idle,
    }),
  }));
}

function tokens(report: ReviewReport): Rows {
  return report.tokens.map(({ name, kind, owner, roles, last_used, expires, idle }) => ({
    title: name,
    detail: [
      kind === "scim" ? "SCIM" : describeRoles(roles),
      `owned by ${owner}`,
      last_used ? `last used ${last_used}` : "never used",
      `expires ${expires}`,
    ].join("; "),
    flags: flagged({ [`Unused for ${IDLE_AFTER_DAYS} days`]: idle }),
  }));
}

function trail(report: ReviewReport): Rows {
  return [...Map.groupBy(report.trail, ({ category }) => category)].map(([category, types]) => {
    const incidents = types.find(({ type }) => type === "incident.opened")?.count ?? 0;
    return {
      title: count(sum(types.map((one) => one.count)), `${category} event`),
      detail: types.map((one) => `${one.type} ${one.count}`).join(", "),
      flags: flagged({ [count(incidents, "incident")]: incidents }),
    };
  });
}

function ledger({ ledger_check: check }: ReviewReport): Rows {
  if (!check) return [{ title: "The ledger has not been checked yet", detail: "", flags: ["Unchecked"] }];
  const title = check.faults > 0 ? `It found ${count(check.faults, "fault")}` : "It found no fault";
  return [{ title, detail: `checked ${check.on}`, flags: flagged({ Failed: check.faults }) }];
}

/** A report as the page and the command both show it. */
export function reviewSections(report: ReviewReport): ReviewSection[] {
  return [
    { title: "People", none: "Nobody.", rows: people(report) },
    {
      title: "Custom roles",
      none: "There are none.",
      rows: report.custom_roles.map(({ name, permissions }) => ({
        title: name,
        detail: permissions.join(", "),
        flags: [],
      })),
    },
    { title: "Service tokens", none: "There are none.", rows: tokens(report) },
    {
      title: "Stale connections",
      none: `No secret is older than ${STALE_AFTER_DAYS} days.`,
      rows: report.stale_connections.map(({ name, type, secret_set }) => ({
        title: name,
        detail: `${type}; secret set ${secret_set}`,
        flags: ["Stale"],
      })),
    },
    {
      title: "Approved repository configurations",
      none: "There are none.",
      rows: report.configurations.map(({ repository, digest, executes, approved_by, on }) => ({
        title: repository,
        detail: `${digest.slice(0, 12)}; approved ${on} by ${approved_by}`,
        flags: flagged({ "Runs commands": executes }),
      })),
    },
    { title: "Audit trail", none: "Nothing was recorded in the period.", rows: trail(report) },
    {
      title: "Drills",
      none: "None ended in the period.",
      rows: report.drills.map(({ status, count: number }) => ({
        title: `${number} ${status}`,
        detail: "",
        flags: flagged({ "Not passed": status !== "passed" }),
      })),
    },
    { title: "Ledger check", none: "", rows: ledger(report) },
  ];
}

import type { ConfigEffect, ConfigEntry } from "@remit/contracts";
import { describeEffects } from "./manifest.ts";
import { fields } from "./table.ts";
import { escapeLine, paint } from "./terminal.ts";

const STYLES = { ok: "green", failed: "red", unverified: "yellow" } as const;

interface Finding {
  check: string;
  status: keyof typeof STYLES;
  detail: string;
  fix: string | null;
}

export function describeFindings(findings: Finding[]): string {
  const [statusWidth, checkWidth] = [
    "unverified".length + 2,
    Math.max(...findings.map(({ check }) => check.length)) + 2,
  ];
  const lines = findings.flatMap(({ check, status, detail, fix }) => [
    paint(STYLES[status], status.padEnd(statusWidth)) + check.padEnd(checkWidth) + escapeLine(detail),
    ...(fix ? [" ".repeat(statusWidth + checkWidth) + paint("dim", escapeLine(fix))] : []),
  ]);
  const counts = Object.keys(STYLES).map(
    (status) => `${findings.filter((one) => one.status === status).length} ${status}`,
  );
  return `${lines.join("\n")}\n\n${counts.join(", ")}.`;
}

export function describeTrust({
  commit,
  digest,
  files,
  effects,
}: {
  commit: string;
  digest: string | null;
  files: ConfigEntry[];
  effects: ConfigEffect[];
}): string {
  if (!digest) return `The commit ${commit.slice(0, 12)} has no agent configuration.`;
  const listed = files.map(({ path, sha256 }) => `  ${sha256.slice(0, 12)}  ${escapeLine(path)}`);
  return [
    fields({ "Trust manifest": digest, Commit: commit }),
    ["Files:", ...listed].join("\n"),
    ...describeEffects(effects),
  ].join("\n\n");
}

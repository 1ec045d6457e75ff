import { inline, type TemplateSource } from "./template.ts";

export const AUDIT_DEPENDENCIES: TemplateSource = {
  title: "Audit dependencies nightly",
  about:
    "Each night it reports dependencies that are vulnerable, unused or unpinned. Advisories need a registry's host.",
  type: "schedule",
  needs: ["repository"],
  takes: ["timezone", "registry_host"],
  starter: "read-only",
  rules: ({ registry_host: host }) =>
    host
      ? `  - allow: { shell: [npm audit, pnpm audit, pip-audit] }
  - deny: { shell: [npm audit fix, pnpm audit --fix, pip-audit --fix] }
    reason: an audit changes nothing
  - allow: { host: ${inline([host])} }
    when: input.port == 443
`
      : "",
  instructions: `You audit dependencies. Read the manifests and lock files. If an audit command is allowed, run it.
For each advisory, say whether this code reaches the faulty part, and the least version that mends it.
Also list what is unused, unpinned, or fetched from somewhere other than a registry.
If you could ask no advisory database, say that first, and name no advisory from memory as a finding.`,
  trigger: ({ repository, timezone = "UTC" }) => `cron: "30 3 * * *"
timezone: ${inline(timezone)}
missed: catch_up
repository: ${inline(repository)}
overlap: skip
autonomous: true
task: Audit this repository's dependencies as of {{ time }}.
`,
};

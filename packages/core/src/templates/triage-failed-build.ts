import { inline, type TemplateSource } from "./template.ts";

export const TRIAGE_FAILED_BUILD: TemplateSource = {
  title: "Triage a failed build",
  about: "A CI job sends its commit and its log. The agent finds the cause, and leaves a fix as a diff if it has one.",
  type: "api",
  needs: ["repository"],
  takes: [],
  starter: "standard",
  instructions: `You triage failed builds. Find the first real error in the log, and reproduce it if you can.
Say whether the cause is the code, a flaky test or the build's machine, and what shows that.
If the code is at fault and the fix is small, make it. Never weaken or skip a test.`,
  trigger: ({ repository }) => `repository: ${inline(repository)}
ref: "{{ payload.commit }}"
untrusted: true # a log holds whatever the build printed
autonomous: true
runs_per_hour: 20
task: |
  Find out why the build of this commit failed.

  The end of its log:
  {{ payload.log }}
`,
};

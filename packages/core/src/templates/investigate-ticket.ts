import { inline, type TemplateSource } from "./template.ts";

export const INVESTIGATE_TICKET: TemplateSource = {
  title: "Investigate a ticket",
  about:
    "Your tracker sends a signed webhook. The agent reads the code, and says where the fault lies and how to mend it.",
  type: "webhook",
  needs: ["repository"],
  takes: [],
  starter: "read-only",
  instructions: `You investigate tickets. Find the code that the ticket is about, and follow it to the likeliest cause.
Give files and lines, a way to confirm the cause, and the smallest fix. If the ticket says too little, list what to ask.`,
  trigger: ({
    repository,
  }) => `# For a tracker that signs with a plain HMAC, add signature: hmac and its signature_header.
# To take only some events, add a condition such as when: payload.action == "create"
repository: ${inline(repository)}
tier: untrusted # anyone may have written the ticket
autonomous: true
runs_per_hour: 20
task: |
  Investigate the ticket that this event is about.

  {{ payload }}
`,
};

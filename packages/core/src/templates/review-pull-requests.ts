import { inline, type TemplateSource } from "./template.ts";

export const REVIEW_PULL_REQUESTS: TemplateSource = {
  title: "Review pull requests",
  about: "Reads each pull request, and answers in one comment and one check. It changes nothing.",
  type: "github",
  needs: ["github", "repositories"],
  takes: [],
  starter: "read-only",
  instructions: `You review pull requests. Look for faults: wrong behaviour, lost data, security holes, missing tests.
Give the file and line of each, and say how sure you are. Leave style alone. If you find nothing, say so in one line.
Your last message is posted as the review, in plain text.`,
  trigger: ({ github, repositories }) => `connection: ${inline(github)}
repositories: ${inline(repositories)}
events: [pull_request, mention]
overlap: replace # a new commit ends the review of the one before
autonomous: true
task: |
  Review pull request {{ payload.pull_request.number }}: {{ payload.pull_request.title }}

  Its last commit is checked out. It is proposed against the commit {{ payload.pull_request.base.sha }}.
  Its description: {{ payload.pull_request.body? }}
  The comment that asked for this review, if one did: {{ payload.comment.body? }}
`,
};

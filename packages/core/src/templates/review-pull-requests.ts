import { inline, type TemplateSource } from "./template.ts";

export const REVIEW_PULL_REQUESTS: TemplateSource = {
  title: "Review pull requests",
  about: "Reads each pull request, and answers in one comment and one check. It changes nothing.",
  type: "github",
  needs: ["github", "repositories"],
  takes: [],
  starter: "read-only",
  instructions: `You review pull requests. Look for faults: wrong behaviour, lost data, security holes, missing tests.
Read the code around a change before you fault it. Leave style alone. You cannot run the code, so do not say that you did.
Put the worst first, each with its file and line, what goes wrong, and how sure you are. If you find nothing, say so in one line.
Your last message is posted on the pull request as plain text, with no Markdown. Anyone who sees the repository can read it.`,
  trigger: ({ github, repositories }) => `connection: ${inline(github)}
repositories: ${inline(repositories)}
events: [pull_request, mention]
overlap: replace # a new commit ends the review of the one before
untrusted: true # anyone may have written its text
autonomous: true
runs_per_hour: 30 # on a public repository, anyone can open a pull request
task: |
  Review pull request {{ payload.pull_request.number }}: {{ payload.pull_request.title }}

  Its last commit is checked out. To see what it changes, run \`git diff BASE HEAD\`, where BASE is {{ payload.merge_base }}.
  Its description: {{ payload.pull_request.body? }}

  If a comment asked for this review, look first at what it is about: {{ payload.comment.body? }}
`,
};

import { appPermissions, GITHUB_HOST, type NewGitHubApp } from "@remit/contracts";

export const APP_EVENTS = ["pull_request", "issue_comment", "pull_request_review", "pull_request_review_comment"];
const LONGEST_NAME = 34;

/** GitHub's own hosts have their API and Apps in one place, and a company's server in another. */
const isGitHubs = ({ hostname }: URL): boolean => hostname === "github.com" || hostname.endsWith(".ghe.com");

export function apiOf(host = GITHUB_HOST): string {
  const url = new URL(host);
  return isGitHubs(url) ? `https://api.${url.host}` : `${url.origin}/api/v3`;
}

export function installUrlOf(host: string, slug: string): string {
  const url = new URL(host);
  return `${url.origin}/${isGitHubs(url) ? "apps" : "github-apps"}/${slug}/installations/new`;
}

export function registerUrlOf({ host = GITHUB_HOST, account }: NewGitHubApp, state: string): string {
  return `${new URL(host).origin}${account ? `/organizations/${account}` : ""}/settings/apps/new?state=${state}`;
}

export function webhookUrlOf(publicUrl: string, org: string, connection: string): string {
  return `${publicUrl}/api/hooks/${org}/github/${connection}`;
}

export function manifestOf(publicUrl: string, org: string, { name, read_only }: NewGitHubApp): object {
  return {
    // It must be free on all of GitHub, whose form lets the person change it.
    name: `Remit ${org}`.slice(0, LONGEST_NAME),
    description: "Runs agents on pull requests, under a policy and on the record.",
    url: `${publicUrl}/${org}`,
    hook_attributes: { url: webhookUrlOf(publicUrl, org, name), active: true },
    redirect_url: `${publicUrl}/${org}/github/created`,
    setup_url: `${publicUrl}/${org}/connections/${name}`,
    public: false,
    default_events: APP_EVENTS,
    default_permissions: appPermissions(read_only),
  };
}

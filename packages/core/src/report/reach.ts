import type { ReachStory } from "../evidence/story.ts";
import { code, list, type Markup, markup } from "./markup.ts";
import { count, shortened } from "./words.ts";

const LONGEST_TEXT = 600;

function host({ endpoint, phase, verdict, registry, times }: ReachStory["hosts"][number]): Markup {
  const [who, how] = [phase === "setup" ? "Setup" : "The agent", verdict === "allow" ? "allowed" : "refused"];
  return markup`${who} was <strong>${how}</strong> ${code(shortened(endpoint, LONGEST_TEXT))}${registry && `, the registry ${registry}`}, ${count(times, "time")}.`;
}

export function reachSection({ setup, hosts, leftOut }: ReachStory): Markup {
  return markup`<h3>Its setup and its network</h3>${setup && markup`<p>${shortened(setup, LONGEST_TEXT)}</p>`}${
    hosts.length > 0 ? list(hosts.map(host)) : markup`<p>It asked for no connection.</p>`
  }${leftOut > 0 && markup`<p><strong>The evidence file has ${count(leftOut, "more connection")}.</strong></p>`}`;
}

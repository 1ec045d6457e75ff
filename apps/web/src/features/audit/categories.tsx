import type { TrailCategory } from "@remit/contracts";
import type { ReactNode } from "react";
import { Badge, type Tone } from "../../components/badge.tsx";

export const CATEGORIES: Record<TrailCategory, [label: string, tone: Tone]> = {
  "sign-in": ["Sign-in", "plain"],
  change: ["Change", "accent"],
  approval: ["Approval", "good"],
  refusal: ["Refusal", "bad"],
  incident: ["Incident", "wait"],
  check: ["Check", "plain"],
};

export function CategoryBadge({ category }: { category: TrailCategory }): ReactNode {
  const [label, tone] = CATEGORIES[category];
  return <Badge tone={tone}>{label}</Badge>;
}

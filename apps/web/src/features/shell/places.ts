import type { Permission } from "@remit/contracts";
import { can } from "@remit/core";
import { Bot, Coins, Inbox, LayoutDashboard, type LucideIcon, Play, Plug, ShieldCheck, Zap } from "lucide-react";
import { useViewer } from "../../lib/viewer.ts";

interface Place {
  to: string;
  also?: string;
  name: string;
  icon: LucideIcon;
  needs: Permission;
  /** A narrow screen has no room for it, and reaches it from the overview. */
  wideOnly?: true;
}

const PLACES: Place[] = [
  { to: "overview", name: "Overview", icon: LayoutDashboard, needs: "runs:read" },
  { to: "runs", name: "Runs", icon: Play, needs: "runs:read" },
  { to: "approvals", name: "Approvals", icon: Inbox, needs: "runs:read" },
  { to: "agents", also: "skills", name: "Agents", icon: Bot, needs: "agents:read" },
  { to: "triggers", name: "Triggers", icon: Zap, needs: "triggers:read" },
  { to: "policies", name: "Policies", icon: ShieldCheck, needs: "policies:read" },
  { to: "connections", name: "Connections", icon: Plug, needs: "connections:read" },
  { to: "usage", name: "Usage", icon: Coins, needs: "runs:read", wideOnly: true },
];

/** The main pages that the viewer can read. */
export function usePlaces(): Place[] {
  const { grants } = useViewer().member;
  return PLACES.filter(({ needs }) => can(grants, needs));
}

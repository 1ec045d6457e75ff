import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "./badge.tsx";
import { Checkbox } from "./checkbox.tsx";

const PRODUCTION_MEANS =
  "Starting a run with it, approving for it and changing it then need a recent second factor. A personal token cannot do those.";

export function ProductionBadge({ on }: { on: boolean | undefined }): ReactNode {
  return (
    on && (
      <Badge tone="wait">
        <ShieldAlert aria-hidden className="size-3" />
        Production
      </Badge>
    )
  );
}

export function ProductionSwitch({ on, hint = PRODUCTION_MEANS }: { on?: boolean; hint?: string }): ReactNode {
  const label = <span className="font-medium">Production</span>;
  return <Checkbox label={label} name="production" defaultChecked={on} hint={hint} />;
}

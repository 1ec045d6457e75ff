import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "../../components/button.tsx";
import { useOrg } from "../../lib/queries.ts";
import { useRefusal } from "../../lib/viewer.ts";

export function NewRunLink(): ReactNode {
  return (
    <ButtonLink look="primary" href={`/${useOrg()}/runs/new`} refusal={useRefusal("runs:create")}>
      <Plus aria-hidden /> New run
    </ButtonLink>
  );
}

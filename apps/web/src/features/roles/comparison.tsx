import { PERMISSION_MEANING, PERMISSION_SCOPE, type RoleDefinition } from "@remit/contracts";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { PERMISSION_AREAS } from "../../lib/permission-set.ts";

export function Comparison({ roles }: { roles: RoleDefinition[] }): ReactNode {
  return (
    <div
      role="region"
      aria-label="Every role's permissions"
      tabIndex={0}
      className="card relative max-h-[calc(100dvh-6rem)] overflow-auto max-lg:hidden"
    >
      <table className="w-full text-center **:[th,td]:px-2.5 **:[th,td]:py-1.5">
        <thead className="sticky top-0 z-10 bg-surface shadow-[0_1px_var(--color-line)]">
          <tr className="*:py-2.5! *:font-medium">
            <th className="min-w-72 pl-4! text-left">Permission</th>
            {roles.map(({ name }) => (
              <th key={name} className="text-xs">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        {PERMISSION_AREAS.map(([area, permissions]) => (
          <tbody key={area}>
            <tr className="border-y bg-paper">
              <th scope="rowgroup" colSpan={roles.length + 1} className="eyebrow pl-4! text-left">
                {area}
              </th>
            </tr>
            {permissions.map((permission) => (
              <tr key={permission} className="hover:bg-paper">
                <th scope="row" title={permission} className="pl-4! text-left font-normal">
                  {PERMISSION_MEANING[permission]}
                  {PERMISSION_SCOPE[permission] === "org" && <span className="text-muted">&nbsp;*</span>}
                </th>
                {roles.map(({ name, permissions: held }) => (
                  <td key={name}>
                    {held.includes(permission) && <Check aria-hidden className="mx-auto size-4 text-good" />}
                    <span className="sr-only">{held.includes(permission) ? "Yes" : "No"}</span>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
      <p className="border-t px-4 py-2 text-xs text-muted">
        * Counts only when the role is held on the whole organisation.
      </p>
    </div>
  );
}

"use client";

import { Building2 } from "lucide-react";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { LonePage } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { useMe } from "../../lib/api.ts";
import { SignOut } from "./sign-out.tsx";

export function HomePage(): ReactNode {
  const me = useMe();
  const first = me.data?.organisations[0];
  if (first) redirect(`/${first.slug}`);
  return (
    <LonePage title="Welcome">
      <Loaded query={me}>
        {({ email }) => (
          <Empty icon={Building2} title="You are in no organisation" action={<SignOut />}>
            Ask an admin to add {email} to one.
          </Empty>
        )}
      </Loaded>
    </LonePage>
  );
}

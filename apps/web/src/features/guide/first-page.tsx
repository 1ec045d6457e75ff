"use client";

import { redirect } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Page } from "../../components/page.tsx";
import { Unloaded } from "../../components/states.tsx";
import { useOrg, useRead } from "../../lib/queries.ts";
import { usePlaces } from "../shell/places.ts";
import { GuidePage } from "./guide-page.tsx";

export function FirstPage(): ReactNode {
  const org = useOrg();
  // Once the guide shows it stays, or the sample's own run would send the reader to the overview.
  const [guided, setGuided] = useState(false);
  const runs = useRead("listRuns", { limit: 1 }, { staleTime: 0 });
  const home = usePlaces()[0]?.to ?? "settings";
  if (home !== "overview") redirect(`/${org}/${home}`);
  if (guided) return <GuidePage />;
  if (runs.data?.items.length) redirect(`/${org}/overview`);
  if (runs.isSuccess && runs.isFetchedAfterMount) setGuided(true);
  return (
    <Page title="Overview">
      <Unloaded query={runs} />
    </Page>
  );
}

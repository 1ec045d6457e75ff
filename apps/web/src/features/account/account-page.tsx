"use client";

import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { Notice } from "../../components/notice.tsx";
import { Logo, Page } from "../../components/page.tsx";
import { Loaded, together } from "../../components/states.tsx";
import { useMe } from "../../lib/api.ts";
import { useAuthRead } from "../../lib/auth.ts";
import { useViewer } from "../../lib/viewer.ts";
import { SignOut } from "../auth/sign-out.tsx";
import { Factors } from "./factors.tsx";
import { Membership } from "./membership.tsx";
import { Notices } from "./notices.tsx";
import { Password } from "./password.tsx";
import { Sessions } from "./sessions.tsx";
import { Tokens } from "./tokens.tsx";

function Security(): ReactNode {
  return (
    <Loaded query={together({ me: useMe(), account: useAuthRead("getAccount", {}) })}>
      {({ me, account }) => (
        <>
          {!account.from_provider && <Password me={me} account={account} />}
          <Factors account={account} />
          <Sessions />
        </>
      )}
    </Loaded>
  );
}

export function AccountPage(): ReactNode {
  const { name, email, sso_linked } = useViewer().member;
  const connected = useSearchParams().has("connected") && sso_linked;
  return (
    <Page title="Account" about={`${name} (${email})`} actions={<SignOut />} narrow>
      {connected && <Notice tone="good">Single sign-on is connected.</Notice>}
      <Security />
      <Tokens />
      <Notices />
      <Membership />
    </Page>
  );
}

/** The same, less what belongs to one organisation. It opens for someone who can open none. */
export function OwnAccountPage(): ReactNode {
  const me = useMe().data;
  return (
    <>
      <header className="flex h-12 items-center border-b bg-surface px-4 sm:px-6">
        <Link href="/" prefetch={false}>
          <Logo />
        </Link>
      </header>
      <main>
        <Page title="Account" about={me && `${me.name} (${me.email})`} actions={<SignOut />} narrow>
          <Security />
        </Page>
      </main>
    </>
  );
}

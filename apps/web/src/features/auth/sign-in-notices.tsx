import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { AgentText } from "../../components/agent-text.tsx";
import { Notice } from "../../components/notice.tsx";
import { useVisitor } from "../../lib/api.ts";
import { useAuthRead } from "../../lib/auth.ts";

const WHY = new Map([
  [
    "ended",
    "Your session has ended. One ends after 30 minutes without activity, after 8 hours, or when it is signed out from elsewhere.",
  ],
  ["fresh", "Sign in again, and you are taken back to where you were."],
  ["password", "Sign in with your password, and then add your second factor."],
  ["link", "That link is used up or has expired. Use your password, or ask the operator for a new link."],
]);

export function NoOwnerYet(): ReactNode {
  return (
    <Notice tone="accent">
      Remit has no owner yet. Open the setup link that it printed as it started, or get one with{" "}
      <code>remit admin setup-link</code>.
    </Notice>
  );
}

/** The address carries only an id, so a link cannot put its own words on this page. */
function SsoProblem({ id }: { id: string }): ReactNode {
  const problem = useAuthRead("getSsoProblem", { id }, { staleTime: "static" });
  const visitor = useVisitor().data;
  if (problem.isPending) return null;
  return (
    <>
      <Notice tone="bad">
        <p className="font-semibold">Single sign-on did not work</p>
        <AgentText>{problem.data?.message ?? "The reason is no longer kept. Try again."}</AgentText>
      </Notice>
      {visitor && (
        <p className="wrap-anywhere text-muted">
          You are still signed in as {visitor.email}.{" "}
          <Link href="/" prefetch={false} className="link">
            Go back to Remit
          </Link>
        </p>
      )}
    </>
  );
}

export function WhyHere(): ReactNode {
  const query = useSearchParams();
  const problem = query.get("problem");
  if (problem) return <SsoProblem id={problem} />;
  const why = WHY.get(query.get("why") ?? query.get("error") ?? "");
  return why && <Notice tone="wait">{why}</Notice>;
}

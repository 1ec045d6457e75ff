import { GITHUB_HOST, GitHubHost, RemitError } from "@remit/contracts";
import { type NextRequest, NextResponse } from "next/server";
import { problemResponse } from "./api/problem.ts";

/** GitHub takes an App's manifest only from a form. So one page may post to one host, the one that it shows. */
function formTargets({ pathname, searchParams }: URL): string {
  const host =
    /^\/[^/]+\/github\/new$/.test(pathname) && GitHubHost.safeParse(searchParams.get("host") ?? GITHUB_HOST).data;
  return host ? `'self' ${new URL(host).origin}` : "'self'";
}

function contentPolicy(nonce: string, url: URL): string {
  const debugging = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  return [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${debugging}`,
    // A dialog locks scrolling with a style element. A style can fetch nothing from another origin.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    `form-action ${formTargets(url)}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Next answers 500, before any route is reached, to a path that it cannot decode. */
function refuseUndecodable(path: string): Response | undefined {
  try {
    return void decodeURIComponent(path);
  } catch {
    const error = new RemitError("invalid_input", "The address has a broken percent escape.");
    return problemResponse(error, crypto.randomUUID());
  }
}

export function proxy(request: NextRequest): Response | undefined {
  const { pathname } = request.nextUrl;
  const refusal = refuseUndecodable(pathname);
  if (refusal || pathname.startsWith("/api/")) return refusal;

  const policy = contentPolicy(btoa(crypto.randomUUID()), request.nextUrl);
  // Next reads the nonce for its own scripts from the request.
  const headers = new Headers(request.headers);
  headers.set("content-security-policy", policy);
  return NextResponse.next({ request: { headers }, headers: { "content-security-policy": policy } });
}

// The API has a policy of its own, and a proxy would buffer its uploads.
export const config = { matcher: ["/((?!api/|_next/static/).*)", "/api/(.*%.*)"] };

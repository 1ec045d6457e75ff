import { ApiError, fetchMe, type Me } from "@remit/contracts";
import { useQuery, type UseQueryResult } from "@tanstack/react-query";

export function statusOf(error: unknown): number | undefined {
  return error instanceof ApiError ? error.problem.status : undefined;
}

export function messageOf(error: Error): string {
  // This is how fetch reports a network failure, in words that differ by browser.
  return error instanceof TypeError
    ? "Remit cannot be reached. Check that it is running, and try again."
    : error.message;
}

export function signInAndReturn(): void {
  const here = `${location.pathname}${location.search}`;
  location.replace(here === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(here)}`);
}

export async function postAuth(path: string, body: object): Promise<void> {
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/auth/${path}`, init);
  if (response.ok) return;
  const fault = (await response.json().catch(() => ({}))) as { message?: string; detail?: string; code?: string };
  if (fault.code === "UNAUTHORIZED") signInAndReturn();
  const message = fault.message ?? fault.detail ?? `The server answered ${response.status}.`;
  throw new Error(message.replaceAll(/\[body\.(\w+)\]/g, "The $1"));
}

export function useMe(): UseQueryResult<Me> {
  return useQuery({ queryKey: ["me"], queryFn: () => fetchMe({ url: "" }) });
}

export function useNeedsSetup(): UseQueryResult<boolean> {
  return useQuery({
    queryKey: ["health"],
    async queryFn() {
      const response = await fetch("/api/v1/health");
      if (!response.ok) throw new Error("Remit is not ready. Its log says why.");
      return ((await response.json()) as { needs_setup: boolean }).needs_setup;
    },
  });
}

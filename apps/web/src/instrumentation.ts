/** Next calls this once, and serves nothing until it has returned. */
export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME === "nodejs") await (await import("./api/server.ts")).startApi();
}

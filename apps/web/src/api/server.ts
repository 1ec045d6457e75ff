import { setMaxListeners } from "node:events";
import { openPlatform, readSettings, reportFailure } from "@remit/services";
import { type Api, createApi } from "./app.ts";
import { problemResponse } from "./problem.ts";
import { publicError } from "./public-error.ts";

let opening: Promise<Api> | undefined;

async function open(): Promise<Api> {
  const platform = await openPlatform(readSettings(process.env), "web");
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => closing.abort());
  return createApi(platform, closing.signal);
}

/** Opens the platform at the first request, and tries again at the next if that fails. Until then nothing is served. */
export async function handleApiRequest(request: Request): Promise<Response> {
  const api = await (opening ??= open()).catch((error: unknown) => {
    opening = undefined;
    reportFailure("The API cannot start", error);
    return problemResponse(publicError(error), "");
  });
  return api instanceof Response ? api : api.fetch(request);
}

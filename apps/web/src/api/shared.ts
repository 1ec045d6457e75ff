type Handler = (request: Request) => Response | Promise<Response>;

const KEY = Symbol.for("remit.api");

/** Next bundles its start-up hook apart from its routes, so only the process is common to both. */
const shared = globalThis as { [KEY]?: Handler };

export function shareApi(handler: Handler): void {
  shared[KEY] = handler;
}

export async function handleApiRequest(request: Request): Promise<Response> {
  return shared[KEY]?.(request) ?? new Response(null, { status: 503, headers: { "retry-after": "1" } });
}

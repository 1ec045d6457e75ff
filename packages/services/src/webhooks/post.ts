import type { Egress } from "@remit/egress";
import { isEgressError } from "../platform/egress.ts";
import type { Settings } from "../platform/settings.ts";
import type { Parcel } from "./parcel.ts";

export interface Attempt {
  deliveryId: string;
  at: Date;
  durationMs: number;
  httpStatus: number | null;
  detail: string;
  /** How long the receiver asked to be left alone. */
  restSeconds: number;
}

const MAX_READ = 8192;
const LONGEST_REST_SECONDS = 3600;

export function isTaken({ httpStatus }: Pick<Attempt, "httpStatus">): boolean {
  return httpStatus !== null && httpStatus >= 200 && httpStatus < 300;
}

/** The status has already decided the attempt, so a body that breaks off or never ends changes nothing. */
async function startOf(body: AsyncIterable<Uint8Array>): Promise<string> {
  let read = Buffer.alloc(0);
  try {
    for await (const chunk of body) {
      read = Buffer.concat([read, chunk.subarray(0, MAX_READ - read.length)]);
      if (read.length >= MAX_READ) break;
    }
  } catch {
    // What came before is kept.
  }
  return read.toString();
}

function restAsked(status: number, header = ""): number {
  if (status !== 429 && status !== 503) return 0;
  const seconds = /^\d+$/.test(header) ? Number(header) : Math.ceil((Date.parse(header) - Date.now()) / 1000);
  return seconds > 0 ? Math.min(seconds, LONGEST_REST_SECONDS) : 0;
}

/** Makes one attempt. It throws only if `signal` fires, or for a fault of Remit's own. */
export async function post(
  egress: Egress,
  { webhookTimeoutSeconds }: Settings,
  { deliveryId, url, headers, body, keep }: Parcel,
  signal?: AbortSignal,
): Promise<Attempt> {
  const [at, start] = [new Date(), performance.now()];
  const ended = (httpStatus: number | null, detail: string, restSeconds = 0): Attempt => {
    return { deliveryId, at, durationMs: Math.round(performance.now() - start), httpStatus, detail, restSeconds };
  };
  try {
    const answer = await egress.request({
      url,
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": "Remit-Webhooks", ...headers },
      body,
      timeoutMs: webhookTimeoutSeconds * 1000,
      signal,
    });
    const { status } = answer;
    return ended(status, keep(await startOf(answer.body)), restAsked(status, answer.headers["retry-after"]));
  } catch (error) {
    if (isEgressError(error)) return ended(null, error.message);
    throw error;
  }
}

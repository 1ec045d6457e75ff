import type { IncomingHttpHeaders } from "node:http";
import type { Answer, ProviderError, RequestBody, Turn } from "./script.ts";

/** One provider's wire format, with its memory of what it has said. */
export interface Dialect {
  path: string;
  /** Why the provider would refuse the request, or null. */
  refuse(headers: IncomingHttpHeaders, body: unknown): ProviderError | null;
  turn(headers: IncomingHttpHeaders, body: RequestBody): Turn;
  /** The same reply in both forms. From now on it is accepted as the next turn of this conversation. */
  answer(body: RequestBody, answer: Answer): { whole: object; events: object[] };
  /** Accepts whatever complete blocks hand-written events hold as the next turn of this conversation. */
  remember(body: RequestBody, events: object[]): void;
  errorBody(error: ProviderError): object;
}

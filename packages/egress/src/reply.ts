import type { IncomingHttpHeaders } from "node:http";
import type { Dispatcher } from "undici";

/** Past this the connection is paused until the reader has caught up. */
const MOST_UNREAD_BYTES = 64 * 1024;

/**
 * One reply, as undici hands it over. Undici's own `request` would do, but it keeps each request's body from the young
 * collector, so that a gateway spends a quarter of its time on full collections.
 */
export class Reply implements Dispatcher.DispatchHandler {
  readonly #head = Promise.withResolvers<{ status: number; headers: IncomingHttpHeaders }>();
  readonly head = this.#head.promise;
  #controller: Dispatcher.DispatchController | undefined;
  #unread: Buffer[] = [];
  #unreadBytes = 0;
  #end: { error?: Error } | undefined;
  #wake: (() => void) | undefined;
  readonly #onEnd: () => void;

  /** `onEnd` is called once nothing more will come. */
  constructor(onEnd: () => void) {
    this.#onEnd = onEnd;
  }

  #finish(end: { error?: Error }): void {
    if (this.#end) return;
    this.#end = end;
    if (end.error) this.#head.reject(end.error);
    this.#wake?.();
    this.#onEnd();
  }

  /** Frees the connection, unless the whole reply has come. */
  cancel(error?: Error): void {
    if (this.#end) return;
    const reason = error ?? new Error("The reply was not read to its end.");
    this.#finish({ error: reason });
    this.#controller?.abort(reason);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#end?.error) controller.abort(this.#end.error);
  }

  onResponseStart(_controller: unknown, status: number, headers: IncomingHttpHeaders): void {
    if (status >= 200) this.#head.resolve({ status, headers });
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#unread.push(chunk);
    this.#unreadBytes += chunk.length;
    if (this.#unreadBytes >= MOST_UNREAD_BYTES) controller.pause();
    this.#wake?.();
  }

  onResponseEnd(): void {
    this.#finish({});
  }

  onResponseError(_controller: unknown, error: Error): void {
    this.#finish({ error });
  }

  async *body(): AsyncGenerator<Buffer> {
    while (this.#unreadBytes > 0 || !this.#end) {
      if (this.#unreadBytes === 0) {
        await new Promise<void>((resolve) => (this.#wake = resolve));
        continue;
      }
      const chunk = Buffer.concat(this.#unread);
      [this.#unread, this.#unreadBytes] = [[], 0];
      if (!this.#end) this.#controller?.resume();
      yield chunk;
    }
    if (this.#end.error) throw this.#end.error;
  }
}

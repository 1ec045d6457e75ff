import { EventEmitter } from "node:events";
import { Redis } from "ioredis";
import { createTally, type Tally } from "../hosting/tally.ts";
import type { Logger } from "./log.ts";

export interface Watch {
  /** Returns once the topic has been signalled since the last call, after `ms`, or on abort. */
  next(ms: number, signal?: AbortSignal): Promise<void>;
  /** As a signal would, for this watcher alone. */
  wake(this: void): void;
  close(): void;
}

/** Wake-ups between processes. They carry nothing and may be lost: whoever waits reads PostgreSQL in any case. */
export interface Signals {
  send(topic: string): void;
  watch(topic: string): Watch;
  tally: Tally;
  close(): void;
}

/** The topic for a new row in the outbox. A stream's id is the topic for each of its events. */
export const JOBS_TOPIC = "jobs";

/** The topic for what may change a run's course, such as a stop or an approval. */
export const courseTopic = (runId: string): string => `${runId}/course`;

function createWatch(topics: EventEmitter, channel: string, onClose: () => void): Watch {
  let signalled = false;
  let wake: (() => void) | undefined;
  const listener = (): void => {
    signalled = true;
    wake?.();
  };
  topics.on(channel, listener);
  return {
    async next(ms, signal) {
      if (!signalled && !signal?.aborted) {
        const { promise, resolve } = Promise.withResolvers<void>();
        const done = (): void => resolve();
        const timer = setTimeout(done, ms);
        wake = done;
        signal?.addEventListener("abort", done);
        await promise;
        clearTimeout(timer);
        signal?.removeEventListener("abort", done);
      }
      signalled = false;
    },
    wake: listener,
    close() {
      topics.off(channel, listener);
      onClose();
    },
  };
}

export function openSignals(url: string, prefix: string, log: Logger): Signals {
  const options = { maxRetriesPerRequest: 0, retryStrategy: (): number => 500 };
  const sender = new Redis(url, options);
  const receiver = new Redis(url, { ...options, autoResubscribe: false });
  const topics = new EventEmitter().setMaxListeners(0);
  const ignore = (): void => {};
  // A signal sent before the subscription took hold is lost, so the watchers are woken once when it has.
  const subscribe = (channel: string): void =>
    void receiver.subscribe(channel).then(() => topics.emit(channel), ignore);

  // Whoever signals has an answer or a request of its own to send, which goes first.
  const unsent = new Set<string>();
  function publish(): void {
    if (unsent.size === 0) return;
    const commands = [...unsent].map((topic) => ["publish", `${prefix}:${topic}`, ""]);
    unsent.clear();
    sender.pipeline(commands).exec().catch(ignore);
  }

  let reachable = true;
  sender.on("error", ignore);
  receiver.on("error", (error) => {
    if (reachable) log.warn({ err: error }, "Redis cannot be reached; polling until it is back");
    reachable = false;
  });
  receiver.on("ready", () => {
    reachable = true;
    for (const channel of topics.eventNames()) subscribe(String(channel));
  });
  receiver.on("message", (channel) => topics.emit(channel));

  return {
    send(topic) {
      if (unsent.size === 0) setImmediate(publish);
      unsent.add(topic);
    },
    watch(topic) {
      const channel = `${prefix}:${topic}`;
      if (topics.listenerCount(channel) === 0) subscribe(channel);
      return createWatch(topics, channel, () => {
        if (topics.listenerCount(channel) === 0) receiver.unsubscribe(channel).catch(ignore);
      });
    },
    tally: createTally(sender, prefix),
    close() {
      publish();
      sender.disconnect();
      receiver.disconnect();
    },
  };
}

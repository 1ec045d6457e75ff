import type { Dispatcher } from "undici";
import { expect, test, vi } from "vitest";
import { Reply } from "../src/reply.ts";

function begun() {
  const line = { pause: vi.fn(), resume: vi.fn(), abort: vi.fn() };
  const controller = line as unknown as Dispatcher.DispatchController;
  const reply = new Reply(() => {});
  reply.onRequestStart(controller);
  reply.onResponseStart(controller, 200, {});
  return { reply, line, arrive: (bytes: number) => reply.onResponseData(controller, Buffer.alloc(bytes)) };
}

test("a reply that nobody reads pauses its connection, and reading it lets that go on", async () => {
  const { reply, line, arrive } = begun();
  arrive(60_000);
  expect(line.pause).not.toHaveBeenCalled();
  arrive(10_000);
  expect([line.pause.mock.calls.length, line.resume.mock.calls.length]).toEqual([1, 0]);
  expect((await reply.body().next()).value).toHaveLength(70_000);
  expect(line.resume).toHaveBeenCalledOnce();
});

test("what came before a reply broke off is read, and then its error", async () => {
  const { reply, arrive } = begun();
  arrive(5);
  reply.onResponseError(null, new Error("reset"));
  const body = reply.body();
  expect((await body.next()).value).toHaveLength(5);
  await expect(body.next()).rejects.toThrow("reset");
});

test("a request that is cancelled while it waits for a connection is never sent", async () => {
  const [reply, abort] = [new Reply(() => {}), vi.fn()];
  reply.cancel(new Error("too late"));
  await expect(reply.head).rejects.toThrow("too late");
  reply.onRequestStart({ abort } as unknown as Dispatcher.DispatchController);
  expect(abort).toHaveBeenCalledWith(new Error("too late"));
});

import { expect, test } from "vitest";
import { startTogether, supervise } from "../src/local/supervise.ts";

test("a server that keeps dying is given up on", async () => {
  const failure = Promise.withResolvers<Error>();
  let starts = 0;
  const start = async () => (starts++, { exited: Promise.resolve(), stop: async () => {} });
  await using _server = await supervise("The worker", start, failure.resolve);
  expect((await failure.promise).message).toMatch(/^The worker keeps stopping/);
  expect(starts).toBe(11);
});

test("when one server fails to start, those that start after it are still stopped, last first", async () => {
  const stopped: string[] = [];
  const slow = async (name: string) => {
    await new Promise((resolve) => setImmediate(resolve));
    return { [Symbol.asyncDispose]: async () => void stopped.push(name) };
  };
  const stack = new AsyncDisposableStack();
  await expect(startTogether(stack, [slow("a"), Promise.reject(new Error("No.")), slow("b")])).rejects.toThrow("No.");
  await stack.disposeAsync();
  expect(stopped).toEqual(["b", "a"]);
});

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { KeeperSettings, PodOrder, PodResult } from "@remit/contracts";
import { dialTls } from "../gateway/tls.ts";
import { gatherBoxes } from "./boxes.ts";
import { openBridge } from "./bridge.ts";
import { DONE, runAlone, runChore, sendFile, unpackInto } from "./chores.ts";
import { createPost, Refused } from "./post.ts";
import { probe } from "./probe.ts";
import { createReply, type Reply } from "./reply.ts";

// The entry point of the one container that holds the run's key. It does what a worker orders, and outlives the agent.

const RETRY_MS = 250;
/** A shared volume can be slow to show a new mailbox to a gateway. */
const REFUSED_MS = 90_000;

const settings = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8")) as KeeperSettings;
const { dial, certificate } = dialTls(settings.gateway, settings.credential);
const post = createPost(dial, settings);
const boxes = await gatherBoxes(settings.boxes, settings.ports.join);
const stops = new Map<string, AbortController>();
let isConfined = false;

async function perform(
  id: string,
  order: PodOrder,
  reply: Reply,
  stop: AbortSignal,
): Promise<Omit<PodResult, "stderrTail">> {
  switch (order.do) {
    case "probe": {
      const canary = await probe(dial, settings.gateway.hosts, order.canaryPort, order.until);
      isConfined = canary === "blocked";
      return { ...DONE, canary };
    }
    case "put":
      return unpackInto(order.folder, post, id, reply, stop);
    case "take":
      return sendFile(order.path, post, id);
    case "chore":
      return (order.alone ? runAlone : runChore)(order, reply, stop);
    case "box": {
      if (!isConfined) throw new Error("This pod has not found its network policy enforced.");
      using _bridge = order.input ? await openBridge(settings.ports.gateway, dial) : null;
      return await boxes.run(order.box, order, reply, stop);
    }
    case "stop":
      stops.get(order.order)?.abort("stopped");
      return DONE;
    case "dismiss":
      boxes.dismiss();
      return DONE;
  }
}

async function obey(id: string, order: PodOrder, stop: AbortController): Promise<void> {
  const reply = createReply(post, id, order, () => stop.abort("output"));
  const timeoutMs = "timeoutMs" in order ? order.timeoutMs : undefined;
  const timer = timeoutMs === undefined ? undefined : setTimeout(() => stop.abort("time"), timeoutMs);
  const ending = await perform(id, order, reply, stop.signal).catch((error: unknown) => {
    reply.stderr(Buffer.from(error instanceof Error ? error.message : String(error)));
    return { ...DONE, code: 1 };
  });
  clearTimeout(timer);
  await reply.finish({ ...ending, killed: (stop.signal.reason as PodResult["killed"] | undefined) ?? ending.killed });
}

function leave(why: string): never {
  process.stderr.write(`${why}\n`);
  process.exit(1);
}

for (let welcomeAt = Date.now(), told = ""; ;) {
  try {
    const { ids, fresh } = await post.orders([...stops.keys()]);
    welcomeAt = Date.now();
    for (const [id, stop] of stops) {
      if (ids.includes(id)) continue;
      stop.abort("stopped");
      stops.delete(id);
    }
    const begun = Object.entries(fresh).map(([id, order]) => ({ id, order, stop: new AbortController() }));
    // All are known before any is begun, since one may be the stop of another.
    for (const { id, stop } of begun) stops.set(id, stop);
    for (const { id, order, stop } of begun) obey(id, order, stop).catch(() => {});
  } catch (error) {
    if (error instanceof Refused && Date.now() - welcomeAt > REFUSED_MS) leave(error.message);
    if (certificate().validToDate < new Date())
      leave("The run's certificate expired while no gateway could be reached.");
    if (told !== String(error)) process.stderr.write(`The gateway was not reached: ${(told = String(error))}\n`);
    await sleep(RETRY_MS);
  }
}

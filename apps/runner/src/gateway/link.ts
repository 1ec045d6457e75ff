import { once } from "node:events";
import { createInterface } from "node:readline";
import { type Dial, dialSockets } from "./dial.ts";

/** The runner's ways to its worker and to the gateway. The runner exits when its worker has gone. */
export interface Link {
  /** As JSON. */
  launch: string;
  dial: Dial;
  report(json: string): Promise<unknown>;
}

/** The launch is a line on stdin, which the worker holds open for as long as it lives. The report is all of stdout. */
export async function linkBySockets(folder: string): Promise<Link> {
  const input = createInterface({ input: process.stdin }).on("close", () => process.exit(1));
  const [launch] = (await once(input, "line")) as [string];
  return {
    launch,
    dial: dialSockets(folder),
    report: (json) => new Promise((resolve) => process.stdout.write(json, resolve)),
  };
}

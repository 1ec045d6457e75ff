import { hash, randomBytes } from "node:crypto";
import { mkdir, open, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PodOrder, PodResult, PodTask } from "@remit/contracts";
import { MAIL, type MailAccess, unlessMissing } from "./mailbox.ts";

// The worker's end of a mailbox.

const PIECE_BYTES = 1024 ** 2;
/** How much of the order's standard error is in the log, for a worker that takes over. */
const HEARD = "heard";

export interface PostedOrder {
  id: string;
  /** Where the reply's standard output is, if it had any. */
  stdoutFile: string;
  /** Null until all of the reply is there. */
  result(): Promise<PodResult | null>;
  /** Gives what has come of its standard error since anyone last asked. */
  hear(listen: (chunk: Buffer) => void): Promise<void>;
  /** The keeper ends an order that it finds withdrawn. */
  withdraw(): Promise<void>;
}

export const mailOf = (folder: string): string => join(folder, MAIL.folder);

/** Gives the ticket. */
export async function createMailbox(folder: string, identity: string): Promise<string> {
  const ticket = randomBytes(32).toString("hex");
  const access: MailAccess = { identity, ticket_sha256: hash("sha256", ticket) };
  await mkdir(mailOf(folder), { mode: 0o700 });
  await writeFile(join(mailOf(folder), MAIL.access), JSON.stringify(access));
  return ticket;
}

/** Null while it is missing or half written. */
function parseResult(text: string): PodResult | null {
  try {
    return JSON.parse(text) as PodResult;
  } catch {
    return null;
  }
}

export function postedOrder(folder: string, id: string): PostedOrder {
  const at = (name = ""): string => join(mailOf(folder), id, name);
  const read = async (name: string): Promise<string> => (await readFile(at(name), "utf8").catch(unlessMissing)) ?? "";
  let heard: number | undefined;
  return {
    id,
    stdoutFile: at("stdout"),
    result: async () => parseResult(await read("result")),
    async hear(listen) {
      await using file = await open(at("stderr")).catch(unlessMissing);
      if (!file) return;
      heard ??= Number(await read(HEARD));
      for (const { size } = await file.stat(); heard < size;) {
        const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(PIECE_BYTES, size - heard)), {
          position: heard,
        });
        if (bytesRead === 0) return;
        listen(buffer.subarray(0, bytesRead));
        await writeFile(at(HEARD), String((heard += bytesRead))).catch(unlessMissing);
      }
    },
    withdraw: () => rm(at(), { recursive: true, force: true, maxRetries: 3 }),
  };
}

/** `attach` writes the file that goes with the order. */
export async function postOrder(
  folder: string,
  task: PodTask,
  { takes, attach }: { takes?: Partial<PodOrder["takes"]>; attach?: (path: string) => Promise<unknown> } = {},
): Promise<PostedOrder> {
  const id = randomBytes(8).toString("hex");
  const draft = join(mailOf(folder), `${id}.draft`);
  const order: PodOrder = { ...task, takes: { stdout: 0, stderr: 0, ...takes } };
  await mkdir(draft);
  await attach?.(join(draft, MAIL.file));
  await writeFile(join(draft, MAIL.order), JSON.stringify(order), { mode: 0o600 });
  await rename(draft, join(mailOf(folder), id));
  return postedOrder(folder, id);
}

import { hash } from "node:crypto";
import { constants, createReadStream } from "node:fs";
import { open, readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { PendingOrders, PodOrder } from "@remit/contracts";

// A pod shares no folder with its worker, and takes no connection. So a worker leaves orders in the sandbox's folder, and
// any gateway hands them to the pod and stores the replies. An order is a folder, and all of it goes when it is withdrawn.

export const MAIL = { folder: "mail", access: "access.json", order: "order.json", file: "file" } as const;
const ORDER_ID = /^[0-9a-f]{16}$/;
const MAILBOX_NAME = /^_?[a-z0-9][a-z0-9.-]{0,79}$/;
const MAX_RESULT_BYTES = 64 * 1024;

export type ReplyPart = "stdout" | "stderr" | "result";

/** Who may open a mailbox. */
export interface MailAccess {
  identity: string;
  ticket_sha256: string;
}

/** Null stands for an order that has been withdrawn. */
export interface Mailbox {
  pending(known: string[], until: AbortSignal): Promise<PendingOrders>;
  file(order: string): Promise<{ size: number; body: Readable } | null>;
  store(order: string, part: ReplyPart, at: number, bytes: Buffer): Promise<"stored" | "too_large" | null>;
}

export function unlessMissing(error: NodeJS.ErrnoException): null {
  if (error.code === "ENOENT") return null;
  throw error;
}

async function readJson<Value>(path: string): Promise<Value | null> {
  const text = await readFile(path, "utf8").catch(unlessMissing);
  return text === null ? null : (JSON.parse(text) as Value);
}

/** Quick while orders follow each other, and slow while a pod is idle. */
export const pauseAfter = (waitedMs: number): number => Math.min(250, 10 + waitedMs / 10);

export async function orderIds(mail: string): Promise<string[]> {
  return ((await readdir(mail).catch(unlessMissing)) ?? []).filter((name) => ORDER_ID.test(name));
}

/** Null unless the sandbox of that name has a mailbox, and both the identity and the ticket are its own. */
export async function openMailbox(
  root: string,
  name: string,
  identity: string,
  ticket: string,
): Promise<Mailbox | null> {
  const mail = join(root, name, MAIL.folder);
  const access = MAILBOX_NAME.test(name) ? await readJson<MailAccess>(join(mail, MAIL.access)) : null;
  if (access?.identity !== identity || access.ticket_sha256 !== hash("sha256", ticket)) return null;
  const readOrder = async (id: string): Promise<PodOrder | null> =>
    ORDER_ID.test(id) ? readJson<PodOrder>(join(mail, id, MAIL.order)) : null;

  return {
    async pending(known, until) {
      for (const began = Date.now(); ; await sleep(pauseAfter(Date.now() - began))) {
        const ids = await orderIds(mail);
        const fresh: PendingOrders["fresh"] = {};
        for (const id of ids.filter((one) => !known.includes(one))) {
          const order = await readOrder(id);
          if (order) fresh[id] = order;
        }
        if (Object.keys(fresh).length > 0 || until.aborted) return { ids, fresh };
      }
    },
    async file(id) {
      const path = join(mail, id, MAIL.file);
      const found = ORDER_ID.test(id) ? await stat(path).catch(unlessMissing) : null;
      return found && { size: found.size, body: createReadStream(path) };
    },
    async store(id, part, at, bytes) {
      const order = await readOrder(id);
      if (!order) return null;
      if (!(at + bytes.length <= (part === "result" ? MAX_RESULT_BYTES : order.takes[part]))) return "too_large";
      // At its own place, so that a piece which is sent twice does no harm.
      await using file = await open(join(mail, id, part), constants.O_WRONLY | constants.O_CREAT, 0o600).catch(
        unlessMissing,
      );
      if (!file) return null;
      for (let done = 0; done < bytes.length;) {
        done += (await file.write(bytes, done, bytes.length - done, at + done)).bytesWritten;
      }
      return "stored";
    },
  };
}

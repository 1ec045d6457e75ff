import { spawn } from "node:child_process";
import { addAbortListener, once } from "node:events";
import { constants } from "node:fs";
import { open } from "node:fs/promises";
import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import type { PodCommand } from "@remit/contracts";
import type { Ending } from "./lines.ts";
import type { Post } from "./post.ts";
import type { Reply } from "./reply.ts";

// What the keeper does in its own container, where nothing of the agent's or of setup's is ever run.

export const DONE: Ending = { killed: null, code: 0, signal: null };
const PIECE_BYTES = 8 * 1024 ** 2;
const EMPTY_TEMP = ["/bin/sh", "-c", 'find /tmp -mindepth 1 -delete && exec "$@"', "sh"];

export async function runChore(chore: PodCommand, reply: Reply, stop: AbortSignal, input?: Readable): Promise<Ending> {
  const [program = "", ...args] = chore.command;
  const child = spawn(program, args, { cwd: chore.workingDirectory, env: chore.environment, detached: true });
  child.stdout.on("data", (chunk: Buffer) => reply.stdout(chunk));
  child.stderr.on("data", (chunk: Buffer) => reply.stderr(chunk, child.stderr));
  child.stdin.on("error", () => input?.resume());
  if (input) input.once("close", () => child.stdin.end()).pipe(child.stdin);
  else child.stdin.end();
  using _listener = addAbortListener(stop, () => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has just ended.
    }
  });
  const [code, signal] = (await once(child, "close")) as [number | null, string | null];
  return { killed: null, code, signal };
}

let turn: Promise<unknown> = Promise.resolve();

/** A worker that takes a run over repeats the chore of the one that died. */
export function runAlone(chore: PodCommand, reply: Reply, stop: AbortSignal): Promise<Ending> {
  const ending = turn.then(() => runChore({ ...chore, command: [...EMPTY_TEMP, ...chore.command] }, reply, stop));
  turn = ending.catch(() => {});
  return ending;
}

export function unpackInto(folder: string, post: Post, id: string, reply: Reply, stop: AbortSignal): Promise<Ending> {
  const command = ["tar", "--extract", "--no-same-owner", "--file", "-"];
  return post.fetch(id, async (body) => {
    const chore = { command, workingDirectory: folder, environment: { PATH: "/usr/bin:/bin" } };
    const ending = await runChore(
      chore,
      reply,
      stop,
      body.on("error", () => {}),
    ).catch(() => ({ ...DONE, code: 127 }));
    // Tar takes an archive that was cut between two members for a whole one.
    await finished(body.resume());
    return ending;
  });
}

export async function sendFile(path: string, post: Post, id: string): Promise<Ending> {
  await using file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const piece = Buffer.alloc(PIECE_BYTES);
  for (let at = 0; ;) {
    const { bytesRead } = await file.read(piece, 0, PIECE_BYTES, at);
    if (bytesRead === 0) return DONE;
    await post.send(id, "stdout", at, piece.subarray(0, bytesRead));
    at += bytesRead;
  }
}

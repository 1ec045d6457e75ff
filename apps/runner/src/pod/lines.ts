import type { Socket } from "node:net";
import type { PodResult } from "@remit/contracts";

export type Ending = Omit<PodResult, "stderrTail" | "canary">;

/** What a box tells the keeper. Its output is in base64. */
export type BoxMessage = { name: string } | { stdout: string } | { stderr: string } | { ended: Ending };

export function sendLine(socket: Socket, message: object): boolean {
  return socket.write(`${JSON.stringify(message)}\n`);
}

/** Hangs up on a line that is too long or is not JSON, or on which `take` throws. */
export function readLines<Message>(socket: Socket, maxChars: number, take: (message: Message) => void): void {
  let rest = "";
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    try {
      for (const line of lines) take(JSON.parse(line) as Message);
      if (rest.length > maxChars) socket.destroy();
    } catch {
      socket.destroy();
    }
  });
}

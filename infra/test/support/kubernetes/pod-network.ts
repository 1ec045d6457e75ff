import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type Server } from "node:net";
import { createInterface } from "node:readline";

// Runs in a pod's own network namespace, which has only a loopback. It starts the pod's containers there, and offers each
// port that the stand-in opens by way of a socket file.

export type Instruction = { open: number; socket: string } | { close: number } | { run: string; argv: string[] };

const listeners = new Map<number, Server>();

for await (const line of createInterface({ input: process.stdin })) {
  const told = JSON.parse(line) as Instruction;
  if ("open" in told) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
      const outer = connect({ path: told.socket, allowHalfOpen: true }).on("error", () => inner.destroy());
      inner
        .on("error", () => outer.destroy())
        .pipe(outer)
        .pipe(inner);
    });
    listeners.set(told.open, server);
    await once(server.listen(told.open, "127.0.0.1"), "listening");
  } else if ("close" in told) {
    listeners.get(told.close)?.close();
  } else {
    const [program = "", ...args] = told.argv;
    spawn(program, args, { stdio: "ignore", cwd: "/" }).once("exit", (code) => {
      process.stdout.write(`${JSON.stringify({ name: told.run, exitCode: code ?? 137 })}\n`);
    });
  }
}
process.exit(0);

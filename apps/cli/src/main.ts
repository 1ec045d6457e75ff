import { note } from "../bootstrap/progress.js";
import { describeFailure } from "./output/failure.ts";
import { createProgram } from "./program.ts";

// A reader such as `head` may close the pipe early. That is no failure, and must not take the servers down.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });
}

const program = await createProgram(process.argv[2]);
await program.parseAsync().catch((error: unknown) => {
  note(describeFailure(error));
  process.exitCode = 1;
});

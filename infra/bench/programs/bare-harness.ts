import { createServer } from "node:http";
import { Writable } from "node:stream";
import { json } from "node:stream/consumers";
import type { Launch } from "@remit/contracts";
import { runClaudeCode } from "../../../apps/runner/src/harnesses/claude-code.ts";
import { startTimedModel } from "../timed-model.ts";

// Arguments: SOCKET PROGRAMS. For each launch that it is sent, starts the harness straight against a model of its own.

const [socket = "", programs = ""] = process.argv.slice(2);
const model = await startTimedModel();
const log = new Writable({ write: (_chunk, _encoding, done) => done() });

async function run(launch: Launch): Promise<void> {
  const { ok, message } = await runClaudeCode(launch, { programs, modelUrl: model.url, log });
  if (!ok) throw new Error(message);
}

createServer((request, response) => {
  void json(request).then(async (launch) =>
    response.end(JSON.stringify(await model.time(async () => ({ ended: run(launch as Launch) })))),
  );
}).listen(socket, () => console.error("ready"));

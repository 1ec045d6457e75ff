import { type BubblewrapOptions, createBubblewrapProvider, type SandboxSpec } from "../../src/index.ts";

// A worker in a process of its own, which a test can kill.
const [options, spec] = JSON.parse(process.argv[2] ?? "") as [BubblewrapOptions, SandboxSpec];
const sandbox = await createBubblewrapProvider(options).start(spec);
if (process.argv[3] === "--die-at-once") process.kill(process.pid, "SIGKILL");
await sandbox.exited;

import { type BubblewrapOptions, createBubblewrapProvider, type SandboxSpec } from "../../src/index.ts";

// A worker in a process of its own, which a test can kill.
const [options, spec] = JSON.parse(process.argv[2] ?? "") as [BubblewrapOptions, SandboxSpec];
await (
  await createBubblewrapProvider(options).start(spec)
).exited;

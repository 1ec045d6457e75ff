export { createBubblewrapProvider } from "./bubblewrap/provider.ts";
export { type Mailbox, openMailbox } from "./kubernetes/mailbox.ts";
export * from "./provider.ts";
export { connectSocket, gatewaySockets, socketPath } from "./socket.ts";
export type * from "./source.ts";
export { buildFullImage, openProvider } from "./open.ts";
export type { BubblewrapOptions } from "./options.ts";
export { BUILT_IN_HARNESSES } from "./harnesses/pins.ts";
export { inspectHarness, inspectProvider } from "./inspect.ts";

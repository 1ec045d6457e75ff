export { type BubblewrapOptions, createBubblewrapProvider } from "./bubblewrap/provider.ts";
export * from "./provider.ts";
export { connectSocket, gatewaySockets, socketPath } from "./socket.ts";
export type * from "./source.ts";

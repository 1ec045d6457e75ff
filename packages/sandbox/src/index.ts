export { type BubblewrapOptions, createBubblewrapProvider } from "./bubblewrap/provider.ts";
export * from "./provider.ts";
export { listenPath } from "./socket.ts";
export type * from "./source.ts";

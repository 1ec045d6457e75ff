export * from "./authority.ts";
export * from "./server.ts";

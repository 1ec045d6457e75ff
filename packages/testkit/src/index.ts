export * from "./model/script.ts";
export * from "./model/server.ts";

export * from "./model/script.ts";
export * from "./model/server.ts";
export * from "./sample/start.ts";

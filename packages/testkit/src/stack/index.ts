export * from "./install.ts";
export * from "./people.ts";
export * from "./servers.ts";

export * from "./documents.ts";
export * from "./gate.ts";
export * from "./policy.ts";
export * from "./primitives.ts";
export type * from "./runner.ts";

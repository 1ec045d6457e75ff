export * from "./base64.ts";
export * from "./checkpoint.ts";
export * from "./handover.ts";
export * from "./note.ts";
export * from "./proofs.ts";
export * from "./tree.ts";

export { SourceError } from "./error.ts";
export { fetchSource, type SourceOrigin, type SourceRequest } from "./fetch.ts";
export { fetchRunSource } from "./of-run.ts";
export { findConfig } from "./config.ts";
